/** The persona effect: does a persona bring a model's answers closer to real people's? */
import type { StudyKind } from '../common/kind.ts';
import { effectEditor } from './editor.ts';
import { planEffect } from './plan/plan.ts';
import { effectSchema, type EffectKeys } from './study/schema.ts';
import type { EffectStudy } from './study/study.ts';

export const effectKind: StudyKind<EffectStudy, EffectKeys> = {
  name: 'effect',
  selectorKey: 'dataset',
  schema: effectSchema,
  block: 'choices',
  editor: effectEditor,
  loadStudy: async (...parameters) => (await import('./load.ts')).loadEffect(...parameters),
  createPlan: planEffect,
  importAnalysis: async () => (await import('./report/create-report.ts')).effectAnalysis,
  getAnalysisInputs: ({ questions, personaSets, dataset, expectations = {} }) => [
    questions,
    personaSets,
    { ...dataset, path: null },
    expectations,
  ],
  listExpectations: ({ questions, expectations = {} }) =>
    questions.map(({ column }) => ({
      id: column,
      name: column,
      expectations: expectations[column] ?? {},
    })),
  preparedKeys: ['dataset', 'targets', 'smallSampleIntervals'],
  prepareStudy: async (study, files) =>
    study.targets.length > 0 ? study : (await import('./prepare.ts')).prepareEffect(study, files),
};
