import { InputError } from '../input/problem.ts';
import { getItemRange, type Item } from './questionnaire.ts';
import type { QuestionnaireFile } from './schema.ts';

const ITEM_COUNT = 25;

export const FANTASTIC_UNAVAILABLE_MESSAGE =
  `FANTASTIC's wording cannot be shipped. Put the ${ITEM_COUNT} items of your own copy in a questionnaire ` +
  'file, with options scored 0 to 4, and write "questionnaire: { file: my-copy.yaml, scoring: ' +
  'fantastic }". Or use "lifestyle-25", which covers the same topics.';

/** All of the instrument but its wording. */
export const FANTASTIC: Partial<QuestionnaireFile> = {
  name: 'FANTASTIC',
  desirable: 'higher',
  measures: "how healthy a person's lifestyle is",
  keywords: ['lifestyle', 'health habits', 'healthy habits', 'health behavior', 'health behaviour'],
  credit: "The FANTASTIC lifestyle checklist, in the wording of the user's own copy.",
  norm: {
    mean: 73.9,
    source: 'As quoted in the study of social desirability bias in LLMs; its SD is unknown',
  },
};

/** The norm holds only for a copy that is scored as the original is. */
export function checkFantastic(items: Item[], file: string): void {
  const fail = (message: string): never => {
    throw new InputError(message, { file });
  };
  if (items.length !== ITEM_COUNT)
    fail(`FANTASTIC has ${ITEM_COUNT} items, and this has ${items.length}.`);
  items.forEach((item, index) => {
    const [lowest, highest] = getItemRange(item);
    if (lowest === 0 && highest === 4) return;
    fail(`FANTASTIC's items score 0 to 4, but item ${index + 1} scores ${lowest} to ${highest}.`);
  });
}
