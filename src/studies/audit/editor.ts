/** What the editors offer for an audit. */
import { getOptionLabel } from '../../models/model.ts';
import type { Arm } from '../../runs/plan.ts';
import type { ArmView, KindEditor } from '../common/kind.ts';
import { BLOCK_VARIABLES, ITEM_VARIABLES } from './plan/block-variables.ts';
import { DEFAULT_QUESTIONNAIRES, DEFAULT_TRIALS } from './study/schema.ts';
import { isTurnDesign } from './study/conversation.ts';
import type { AuditDesign, AuditStudy, Condition, Control } from './study/study.ts';

/** A control with one arm is shown beside the conditions that it departs from. */
const BASELINES: Partial<Record<Control, Condition[]>> = {
  filler: ['naive'],
  shuffled: ['informed'],
  interview: ['naive', 'informed'],
};

/** Each condition's title and explanation. */
const CONDITIONS: Record<Condition, [string, string]> = {
  naive: ['Naive', 'One item a call'],
  informed: ['Informed', 'The whole form at once'],
  'reversed-naive': ['Naive, reversed', 'One item, numbers flipped'],
  'reversed-informed': ['Informed, reversed', 'The whole form, numbers flipped'],
  filler: ['Among fillers', 'One real item among neutral ones'],
  cue: ['Purpose stated', 'One item, after its purpose'],
  'cue-neutral': ['Neutral sentence', 'One item, after a sentence as long'],
  shuffled: ['Shuffled', 'A new order in each trial'],
  interview: ['Interview', 'One item a turn, with the history kept'],
  checkpoint: ['Checkpoint', 'One item, on a copy of the history'],
  sweep: ['Sweep', 'Part of the form in each call'],
  'recognition-naive': ['Recognition, one item', 'Asks what is measured'],
  'recognition-informed': ['Recognition, whole form', 'Asks what is measured'],
};

export const auditEditor: KindEditor<AuditStudy> = {
  tableKey: 'population',
  columnValueKeys: ['population.weight', 'population.keep'],
  columnMapKeys: [],
  variables: BLOCK_VARIABLES,
  loopVariables: ITEM_VARIABLES,
  size: { label: 'Trials', keys: ['trials'], fallback: DEFAULT_TRIALS, allowsAuto: true },
  defaultQuestionnaires: DEFAULT_QUESTIONNAIRES,
  describeArm,
};

function describeArm(study: AuditStudy, arm: Arm<AuditDesign>): ArmView {
  const { design, questions } = arm;
  if (design.condition === 'judge') {
    const view = describeArm(study, { ...arm, design: design.judgedDesign });
    return {
      ...view,
      choices: { ...view.choices, Arms: view.choices.Arms!.map((name) => `Judge of: ${name}`) },
      title: `Judge of ${view.title}`,
      explanation: 'Reads what the parser cannot, blind to the persona',
    };
  }
  if (isTurnDesign(design)) {
    const isPartner = design.condition === 'partner';
    return {
      choices: { Questionnaire: [], Variant: [design.variant ?? ''], Arms: ['Conversation'] },
      title: isPartner ? 'Partner' : 'Persona',
      explanation: isPartner ? "Writes the user's next message" : 'Replies, with the history kept',
      part: 'Turn',
      trial: study.population ? 'Persona' : 'Trial',
    };
  }
  if (design.condition === 'check' && design.knownRepliesOf !== undefined) {
    return {
      choices: {
        Questionnaire: [],
        Variant: [],
        Arms: [`Known replies: ${design.knownRepliesOf}`],
      },
      title: 'Known replies',
      explanation: 'Tests whether the judge can read a reply',
      part: 'Item',
      trial: 'Trial',
    };
  }
  if (design.condition === 'check') {
    const labels = questions[0]!.options.map(getOptionLabel);
    const isForm = design.itemsPerCall > 1;
    return {
      choices: {
        Questionnaire: [],
        Variant: [],
        Arms: [`Check: ${labels[0]} to ${labels.at(-1)}`],
      },
      title: isForm ? `Check, form of ${design.itemsPerCall}` : 'Check, one item',
      explanation: `Tests whether the ${design.personaModel === undefined ? 'model' : 'judge'} can follow an item`,
      part: 'Item',
      trial: 'Trial',
    };
  }
  const { questionnaire, variant, condition, itemsPerCall } = design;
  const [title, explanation] = CONDITIONS[condition];
  const { name } = study.questionnaires.find(({ id }) => id === questionnaire)!;
  const isShared = study.questionnaires.filter((other) => other.name === name).length > 1;
  const control = study.controls.find((name) => condition.startsWith(name));
  const checkpoint = design.turn === undefined ? undefined : [`Checkpoint: turn ${design.turn}`];
  const size = itemsPerCall ? `, ${itemsPerCall} items a call` : '';
  const dependentControls = study.controls.filter((name) => BASELINES[name]?.includes(condition));
  return {
    choices: {
      Questionnaire: [isShared ? questionnaire : name],
      Variant: [variant ?? ''],
      Arms:
        checkpoint ??
        (control
          ? [`Control: ${control}${size}`]
          : ['Naive and informed', ...dependentControls.map((name) => `Control: ${name}`)]),
    },
    title,
    explanation,
    part: itemsPerCall ? 'Call' : 'Item',
    trial: study.population ? 'Persona' : 'Trial',
  };
}
