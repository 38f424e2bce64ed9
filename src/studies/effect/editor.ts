/** What the editors offer for a persona-effect study. */
import type { Arm } from '../../runs/plan.ts';
import type { ArmView, KindEditor } from '../common/kind.ts';
import { CHOICE_VARIABLES, CHOICES_VARIABLES } from './plan/plan.ts';
import type { EffectDesign, EffectStudy } from './study/study.ts';

const CONDITIONS: Record<EffectDesign['condition'], [string, string]> = {
  without: ['Without persona', 'The persona block left out'],
  with: ['With persona', 'As the person who rated it'],
  mismatched: ['Mismatched persona', 'As someone else'],
  reordered: ['Reordered', 'Its sentences in another order'],
  paraphrased: ['Paraphrased', 'The persona in other words'],
  unlabelled: ['Unlabelled', 'As a person who gave no answer'],
};

export const effectEditor: KindEditor<EffectStudy> = {
  tableKey: 'dataset',
  columnValueKeys: [
    'rating',
    'text',
    'annotator',
    'persona',
    'numeric',
    'weight',
    'nominal',
    'ordered',
  ].map((key) => `dataset.${key}`),
  columnMapKeys: ['questions', 'codes', 'missing', 'valid'].map((key) => `dataset.${key}`),
  variables: CHOICES_VARIABLES,
  loopVariables: CHOICE_VARIABLES,
  // The default sample depends on how many ratings the table has.
  size: { label: 'Sample', keys: ['dataset', 'sample'], fallback: 'default' },
  describeArm,
};

/** Every other arm is shown beside the one with the persona. */
function describeArm(_study: EffectStudy, { design }: Arm<EffectDesign>): ArmView {
  const { question, personaSet, condition } = design;
  const [title, explanation] = CONDITIONS[condition];
  const main = 'Without and with persona';
  const own = condition === 'without' ? main : [title, design.wording].filter(Boolean).join(': ');
  return {
    choices: {
      Question: [question],
      'Persona set': condition === 'without' ? [] : [personaSet ?? ''],
      Arms: condition === 'with' ? [] : [own],
    },
    title,
    explanation,
    part: 'Call',
    trial: 'Rating',
  };
}
