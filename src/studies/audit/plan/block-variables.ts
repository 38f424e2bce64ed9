import { getOptionLabel, type Question } from '../../../models/model.ts';
import type { Variables } from '../../../persona/template.ts';
import type { Item } from '../../../questionnaires/questionnaire.ts';
import type { ReplyFormat } from '../study/study.ts';

/** What the `questions` block, or a template's replacement for it, can use. */
export const BLOCK_VARIABLES = {
  stem: 'The instruction above the items. It may be empty.',
  items: 'The items of this call, each with number, text and options.',
  several: 'Whether this call has more than one item.',
  sharedOptions: 'The options, if every item of this call has the same ones.',
} as const;

/** The names inside `{{#each items}}` and `{{#each options}}`. */
export const ITEM_VARIABLES = {
  number: "An item's place in this call, from 1, or the number that chooses an option.",
  text: "The item's wording.",
  options: "The item's options, each with number and label.",
  label: "The option's wording.",
} as const;

export function createBlockVariables(
  stem: string,
  asked: readonly Item[],
  format: ReplyFormat,
): Record<keyof typeof BLOCK_VARIABLES, Variables[string]> {
  const items = asked.map(({ text, options }, index) => ({
    number: index + 1,
    text,
    options: options.map(({ value, label }) => ({
      number: value,
      label: format !== 'number' ? getOptionLabel({ marker: String(value), label }) : label,
    })),
  }));
  const distinct = new Set(items.map(({ options }) => JSON.stringify(options)));
  const sharedOptions = distinct.size === 1 ? items[0]!.options : [];
  return { stem, items, several: items.length > 1, sharedOptions };
}

export function createQuestion({ text, options }: Item): Question {
  return { text, options: options.map(({ value, label }) => ({ marker: String(value), label })) };
}

export function hasDistinctLabels(item: Item): boolean {
  const labels = createQuestion(item).options.map((option) => getOptionLabel(option).toLowerCase());
  return new Set(labels).size === labels.length;
}
