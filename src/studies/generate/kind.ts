/** Cohorts: the model invents records, which are described or compared with people. */
import type { Arm } from '../../runs/plan.ts';
import type { StudyKind } from '../common/kind.ts';
import { FIELD_VARIABLES, planCohorts, RECORDS_VARIABLES } from './plan.ts';
import {
  DEFAULT_COUNT,
  generateSchema,
  type GenerateDesign,
  type GenerateKeys,
  type GenerateStudy,
} from './study.ts';

export const generateKind: StudyKind<GenerateStudy, GenerateKeys> = {
  name: 'generate',
  selectorKey: 'generate',
  schema: generateSchema,
  block: 'records',
  editor: {
    tableKey: 'reference',
    columnValueKeys: ['weight', 'psu', 'strata', 'by', 'nominal', 'ordered', 'items'].map(
      (key) => `reference.${key}`,
    ),
    columnMapKeys: ['reference.cutoff', 'generate.fields'],
    variables: RECORDS_VARIABLES,
    loopVariables: FIELD_VARIABLES,
    size: { label: 'Records', keys: ['generate', 'count'], fallback: DEFAULT_COUNT },
    describeArm: ({ perCall }, { design: { variant } }: Arm<GenerateDesign>) => ({
      choices: { Variant: [variant ?? ''] },
      title: 'Cohort',
      explanation: perCall === 1 ? 'One record a call' : `${perCall} records a call`,
      part: 'Call',
      trial: 'Call',
    }),
  },
  loadStudy: async (...parameters) => (await import('./load.ts')).loadCohortStudy(...parameters),
  createPlan: planCohorts,
  importAnalysis: async () => (await import('./report.ts')).generateAnalysis,
  getAnalysisInputs: ({ count, reference }) => [count, reference],
  reloadWithRunOptions: ({ count }, reload) =>
    reload.load({ trials: reload.isUnchanged('generate') ? count : undefined }),
  listExpectations: ({ expectations }) => [{ id: 'cohort', name: 'Cohort', expectations }],
};
