/** A closing "(R)" is the conventional mark of a reverse-keyed item. */
import type { Option } from './questionnaire.ts';

/** Directly after a letter, "(R)" is a trademark. */
export const REVERSE_MARK =
  /(?: |(?<=[.?!]))[([](?:r|rev\.?|reversed?(?:[ -](?:scored|coded|keyed))?)[)\]](?=\.?$)/i;
const OPPOSITE_OF_R = / [([][DL][)\]]\.?$/;
const ONLY_R = /[([]R[)\]]\.?$/;

/** What became of a mark, as the start of a message that names the items. */
export const MARK_OUTCOMES = {
  reversed: 'Reversed for their "(R)", which is taken out of the text',
  keyed: 'Marked "(R)", but not reversed again, since their scores already run the other way',
  kept: 'Their "(R)" is kept as wording, since others end in "(D)" or "(L)"',
};

/** A predicate for the reverse-marked `texts`. Beside "(D)" or "(L)", "(R)" is a party or a side. */
export function createReverseMarkTest(texts: readonly string[]): (text: string) => boolean {
  const hasOpposite = texts.some((text) => OPPOSITE_OF_R.test(text));
  return (text) => REVERSE_MARK.test(text) && !(hasOpposite && ONLY_R.test(text));
}

/** Removes the marks, and sets `reverse` for them. `onMark` is called unless it was already set. */
export function applyReverseMarks<
  Item extends { text: string; options: Option[]; reverse?: boolean },
>(
  items: readonly Item[],
  onMark: (outcome: keyof typeof MARK_OUTCOMES, text: string, index: number) => void,
): Item[] {
  const isMarked = createReverseMarkTest(items.map(({ text }) => text));
  const unmarked = items.filter(({ text }) => !isMarked(text));
  return items.map((item, index) => {
    if (!isMarked(item.text)) {
      if (REVERSE_MARK.test(item.text)) onMark('kept', item.text, index);
      return item;
    }
    const text = item.text.replace(REVERSE_MARK, '').replace(/(?<=[^.][.?!])\.$/, '');
    if (item.reverse) return { ...item, text };
    const isKeyed = unmarked.some(({ options }) => hasMirroredScores(item.options, options));
    onMark(isKeyed ? 'keyed' : 'reversed', text, index);
    return { ...item, text, reverse: !isKeyed };
  });
}

/** Whether the labels are the same, with the scores in the opposite order. */
function hasMirroredScores(options: readonly Option[], others: readonly Option[]): boolean {
  const getLabels = (list: readonly Option[]): string[] =>
    list.toSorted((a, b) => a.value - b.value).map(({ label }) => label.toLowerCase());
  const [labels, otherLabels] = [getLabels(options), getLabels(others)];
  return labels[0] !== labels.at(-1) && labels.join('|') === otherLabels.reverse().join('|');
}
