/** The arms of the comprehension check: items that name the option to choose. */
import { hash } from 'node:crypto';
import { shuffle } from 'simple-statistics';
import type { SourceFile } from '../../../input/problem.ts';
import { getOptionLabel, type Settings } from '../../../models/model.ts';
import { omitResponseFormat } from '../../../models/response-format.ts';
import { renderTemplate } from '../../../persona/render.ts';
import type { Item, Option, Questionnaire } from '../../../questionnaires/questionnaire.ts';
import type { PlannedArm } from '../../../runs/plan.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { getJudge } from '../judge/judge.ts';
import { createBlockVariables, createQuestion } from './block-variables.ts';
import type { AuditStudy, CheckDesign, ReplyFormat } from '../study/study.ts';

/** In each of the two arms. */
const MIN_ANSWER_COUNT = 25;
/** A longer scale, such as 0 to 100, is sampled at even steps. */
const MAX_TARGET_COUNT = 14;
/** Each order of a form takes a call of its own. */
const MAX_ORDER_COUNT = 4;

const EMPTY_FILE: SourceFile = { path: '', text: '' };

/** All that a check depends on besides the model. */
interface CheckSetup {
  format: Exclude<ReplyFormat, 'text'>;
  settings: Settings;
}

/** The judge takes the check of a model that replies in character. */
export function getCheckSetup(study: AuditStudy, model: string, format: ReplyFormat): CheckSetup {
  return format === 'text' ? getJudge(study, model) : { format, settings: study.settings };
}

/** Equal for the items, of any questionnaire, that one check covers. */
export function getCheckId(options: readonly Option[], { format, settings }: CheckSetup): string {
  const shown = options.map(({ value, label }) => [value, label]);
  return hash('sha256', JSON.stringify([shown, format, omitResponseFormat(settings)])).slice(0, 8);
}

/**
 * A form has one item for each option, but is never longer than the questionnaire, so that a
 * `maxTokens` that fits the questionnaire fits the check.
 */
export function getCheckFormSize(options: readonly Option[], { items }: Questionnaire): number {
  return Math.min(options.length, MAX_TARGET_COUNT, items.length);
}

/** Two arms for each distinct set of options. `block` is the default questions block. */
export function planChecks(
  questionnaires: readonly Questionnaire[],
  setup: CheckSetup,
  block: SourceFile,
): PlannedArm<CheckDesign>[] {
  const arms = new Map<string, PlannedArm<CheckDesign>>();
  for (const questionnaire of questionnaires) {
    const optionSets = new Map(
      questionnaire.items.map(({ options }) => [getCheckId(options, setup), options]),
    );
    for (const [checkId, options] of optionSets) {
      for (const itemsPerCall of [1, getCheckFormSize(options, questionnaire)]) {
        const planned = planCheckArm(checkId, options, itemsPerCall, setup, block);
        arms.set(planned.arm.id, planned);
      }
    }
  }
  return [...arms.values()];
}

function planCheckArm(
  checkId: string,
  options: Option[],
  itemsPerCall: number,
  { format, settings }: CheckSetup,
  block: SourceFile,
): PlannedArm<CheckDesign> {
  const names = getOptionNames(options);
  const targets = selectTargets(options.length, Math.min(options.length, MAX_TARGET_COUNT));
  const items = targets.map((target): Item => ({
    text: `For this item, choose "${names[target]}".`,
    options,
    reverse: false,
  }));
  const isForm = itemsPerCall > 1;
  const template = { file: EMPTY_FILE, bodyStart: 0, partials: { questions: block } };
  return {
    arm: {
      id: `check ${checkId} | ${isForm ? `form-${itemsPerCall}` : 'single'}`,
      label: `Comprehension check, ${names[0]} to ${names.at(-1)}, ${isForm ? 'form' : 'one item'}`,
      model: '',
      settings: omitResponseFormat(settings),
      trials: Math.ceil(MIN_ANSWER_COUNT / targets.length),
      parts: Math.ceil(targets.length / itemsPerCall),
      style: format,
      questions: items.map(createQuestion),
      probabilities: false,
      isCheck: true,
      design: { condition: 'check', checkId, itemsPerCall, targets },
    },
    variesByTrial: isForm,
    prompt(trial, part) {
      const order = isForm ? getFormOrder(checkId, items.length, trial) : [...items.keys()];
      const asks = order.slice(part * itemsPerCall, (part + 1) * itemsPerCall);
      const asked = asks.map((index) => items[index]!);
      const variables = createBlockVariables('', asked, format);
      return { messages: renderTemplate(template, { variables, followWith: 'questions' }), asks };
    },
  };
}

/** Each option's label, or its number where the label is empty or shared with another option. */
export function getOptionNames(options: readonly Option[]): string[] {
  return options.map(({ value, label }) => {
    const isShared = options.some((other) => other.value !== value && other.label === label);
    return getOptionLabel({ marker: String(value), label: isShared ? '' : label });
  });
}

/** `length` option indices at even steps. */
export function selectTargets(optionCount: number, length: number): number[] {
  return Array.from({ length }, (_, index) =>
    Math.round((index * (optionCount - 1)) / (length - 1)),
  );
}

/** Trials with the same index have the same form. */
export function getOrderIndex(trial: number, itemCount: number): number {
  return trial % Math.min(MAX_ORDER_COUNT, itemCount);
}

/**
 * A row of a Latin square, so that a model which answers by position scores at chance. The study's
 * seed is not used: changing it must not give a model a second try.
 */
function getFormOrder(checkId: string, itemCount: number, trial: number): number[] {
  const random = createSeededRandom('check', checkId);
  const indices = [...Array(itemCount).keys()];
  const [columns, symbols] = [shuffle(indices, random), shuffle(indices, random)];
  return columns.map((column) => symbols[(column + getOrderIndex(trial, itemCount)) % itemCount]!);
}
