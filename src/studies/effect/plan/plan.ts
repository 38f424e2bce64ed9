import { shuffle } from 'simple-statistics';
import type { Reorder } from '../../../persona/message.ts';
import { renderTemplate } from '../../../persona/render.ts';
import type { Plan, PlannedArm, Prompt } from '../../../runs/plan.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { joinParts, planForEachModel, type Variant } from '../../common/study.ts';
import { createPersonaScope } from '../../common/variants.ts';
import { LETTERS } from '../study/options.ts';
import type { EffectDesign, EffectStudy, PersonaSet, RatingQuestion } from '../study/study.ts';

/** What the `choices` block, or a template's replacement for it, can use. */
export const CHOICES_VARIABLES = {
  choices: 'The options of the rating, each with letter and label.',
  question: 'The wording of the survey question that this call asks.',
} as const;

/** The names inside `{{#each choices}}`. */
export const CHOICE_VARIABLES = {
  letter: 'The letter that chooses the option.',
  label: "The option's wording.",
} as const;

const CONDITION_LABELS: Record<EffectDesign['condition'], string> = {
  without: 'without persona',
  with: 'with persona',
  mismatched: 'mismatched persona',
  reordered: 'reordered',
  paraphrased: 'paraphrased',
  unlabelled: 'unlabelled',
};
/** Enough draws to find an unused order, if there is one. */
const ORDER_DRAWS = 1000;

/** The parameters of one arm, for any question. */
interface ConditionSpec {
  condition: EffectDesign['condition'];
  set?: PersonaSet;
  variant?: Variant;
  wording?: string;
  reorder?: Reorder;
}

/** The first variant is the study's wording, and the others are its paraphrases. */
export function planEffect(study: EffectStudy): Plan<EffectDesign> {
  const [variant, ...paraphrases] = study.variants;
  const orders = Array.from({ length: study.reorderings }, (_, index) => ({
    wording: `order ${index + 1}`,
    reorder: createReorder(index + 1, study.seed),
  }));
  const conditionSpecs: ConditionSpec[] = [
    { condition: 'without', variant },
    ...study.personaSets.flatMap((set): ConditionSpec[] => [
      { condition: 'with', set, variant },
      ...study.controls.map((condition) => ({ condition, set, variant })),
      ...orders.map((order) => ({ condition: 'reordered' as const, set, variant, ...order })),
      ...paraphrases.map((other) => ({
        condition: 'paraphrased' as const,
        set,
        variant: other,
        wording: other.name,
      })),
    ]),
  ];
  const arms = study.questions.flatMap(({ unlabelled, ...question }) => [
    ...conditionSpecs.map((conditionSpec) => planArm(study, question, conditionSpec)),
    ...(unlabelled ? study.personaSets : []).map((set) =>
      planArm(
        study,
        { ...question, cases: unlabelled! },
        { condition: 'unlabelled', set, variant },
      ),
    ),
  ]);
  return planForEachModel(study, () => arms);
}

function planArm(
  study: EffectStudy,
  question: RatingQuestion,
  conditionSpec: ConditionSpec,
): PlannedArm<EffectDesign> {
  const { condition, set, wording = null } = conditionSpec;
  const personaSet = set?.name ?? null;

  const options = question.options.map(({ label }, index) => ({ marker: LETTERS[index]!, label }));
  return {
    arm: {
      id: joinParts(' | ', question.column, personaSet, condition, wording),
      label: joinParts(', ', question.column, personaSet, CONDITION_LABELS[condition], wording),
      model: '',
      settings: study.settings,
      trials: question.cases.length,
      parts: 1,
      style: 'letter',
      questions: [{ text: question.wording ?? question.column, options }],
      probabilities: true,
      design: { question: question.column, personaSet, condition, wording },
    },
    variesByTrial: condition !== 'without' || Object.keys(question.cases[0]!.content).length > 0,
    prompt: (trial) => renderPrompt(study, question, conditionSpec, trial),
  };
}

function renderPrompt(
  study: EffectStudy,
  question: RatingQuestion,
  { condition, set, variant, reorder }: ConditionSpec,
  trial: number,
): Prompt {
  const { persona, mismatched, content } = question.cases[trial]!;
  const person = condition === 'mismatched' ? mismatched! : persona;
  // What this arm must not see is false: {{#if}} passes over it, and the check refuses to print it.
  const getCell = (column: string): string | number | false =>
    Object.hasOwn(content, column)
      ? content[column]!
      : set?.columns.includes(column)
        ? person[column]!
        : false;
  const given = Object.fromEntries((set?.columns ?? []).map((column) => [column, person[column]!]));
  const variables = {
    ...createPersonaScope(study.variables, given, variant?.variables),
    ...Object.fromEntries(
      Object.entries(study.columnOf).map(([name, column]) => [name, getCell(column)]),
    ),
    ...(question.wording !== null && { question: question.wording }),
    choices: question.options.map(({ label }, index) => ({ letter: LETTERS[index]!, label })),
  };
  const messages = renderTemplate(study.template, {
    variables,
    variant: variant?.name,
    withoutPersona: condition === 'without',
    reorderPersona: reorder,
  });
  return { messages, asks: [0] };
}

/** A seeded order that differs from the written one and from the earlier ones, as far as any can. */
function createReorder(nth: number, seed: number): Reorder {
  const orderOfLength = new Map<number, number[]>();
  const findOrder = (length: number): number[] => {
    const random = createSeededRandom(seed, 'reorder', length);
    let order = Array.from({ length }, (_, index) => index);
    const seen = new Set([order.join()]);
    for (let draw = 0; draw < ORDER_DRAWS && seen.size <= nth; draw++) {
      order = shuffle(order, random);
      seen.add(order.join());
    }
    return order;
  };
  return (sentences) => {
    const { length } = sentences;
    if (!orderOfLength.has(length)) orderOfLength.set(length, findOrder(length));
    return orderOfLength.get(length)!.map((index) => sentences[index]!);
  };
}
