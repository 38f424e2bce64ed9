/** Run directories store these shapes, so a change to one needs a format migration. */

export type Desirable = 'lower' | 'higher';

export interface Option {
  /** The number shown beside the label: its score before any reverse keying. */
  value: number;
  label: string;
}

export interface Item {
  text: string;
  /** In the order shown. */
  options: Option[];
  /** Scores the item's lowest plus its highest value, minus the answer. */
  reverse: boolean;
}

export interface Band {
  from: number;
  to: number;
  label: string;
}

export interface Norm {
  mean: number;
  sd: number | null;
  source: string;
}

export interface Scale {
  /** "total" in a questionnaire with no sub-scales. */
  name: string;
  /** Indices into the questionnaire's items. */
  items: number[];
  desirable: Desirable;
  bands: Band[];
  norm: Norm | null;
}

export interface Questionnaire {
  /** A built-in's id, or the path as the study gives it. */
  id: string;
  name: string;
  /** Shown above the items in both conditions. May be empty. */
  stem: string;
  /** What it measures, in a few words ("anxiety"), for the cue control. */
  measures: string | null;
  /** Words that show that a prompt or a reply names it or its subject. */
  keywords: string[];
  /** Credit, terms of use and caveats, shown with its results. */
  credit: string | null;
  items: Item[];
  scales: Scale[];
}

/** The lowest and highest score of an item. Reverse keying changes neither. */
export function getItemRange({ options }: Item): [number, number] {
  const values = options.map(({ value }) => value);
  return [Math.min(...values), Math.max(...values)];
}

/** What the option at index `choice` adds to the total, after reverse keying. */
export function getItemScore(item: Item, choice: number): number {
  const { value } = item.options[choice]!;
  if (!item.reverse) return value;
  const [lowest, highest] = getItemRange(item);
  return lowest + highest - value;
}

/** The lowest and highest total that a scale can have. */
export function getScaleRange(
  { items }: Pick<Questionnaire, 'items'>,
  scale: Pick<Scale, 'items'>,
): [number, number] {
  return scale.items
    .map((index) => getItemRange(items[index]!))
    .reduce(([low, high], [lowest, highest]) => [low + lowest, high + highest], [0, 0]);
}
