import { modeFast } from 'simple-statistics';
import { Document } from 'yaml';
import { InputError } from '../../input/problem.ts';
import type { Desirable, Option } from '../questionnaire.ts';
import { getScaleKey } from '../scales.ts';
import type { Draft, DraftItem } from './draft.ts';

/** The draft in our format, with its notes as comments. */
export function writeYaml(
  draft: Draft,
  desirable: Desirable | undefined,
  notes: string[],
  file: string,
): string {
  const { name, credit } = draft;
  const items = unifyScaleNames(draft.items);
  const stem = items.every((item) => item.stem === items[0]!.stem) ? items[0]!.stem : undefined;
  const shared = findMostCommon(items.map(({ options }) => options));
  const directions = getDirections(items, file);
  const scales = [...directions].filter(([scale]) => scale !== '');

  const document = new Document(
    {
      name: name?.trim() || undefined,
      credit: credit?.trim() || undefined,
      stem: stem || undefined,
      desirable: desirable ?? directions.get(''),
      options: toScoreMap(shared),
      items: items.map((item) => {
        // The naive condition shows one item, so an instruction that is not shared goes with it.
        const text = stem === undefined ? `${item.stem} ${item.text}`.trim() : item.text;
        const options = areOptionsEqual(item.options, shared)
          ? undefined
          : toScoreMap(item.options);
        const { reverse, scale } = item;
        return reverse || scale || options
          ? { text, reverse: reverse || undefined, scale, options }
          : text;
      }),
      scales:
        scales.length > 0
          ? new Map(scales.map(([scale, desirable]) => [scale, { desirable }]))
          : undefined,
    },
    { aliasDuplicateObjects: false },
  );
  document.commentBefore =
    notes.map((note) => ` ${note.replace(/[\s\p{Cc}]+/gu, ' ')}`).join('\n') || null;
  return document.toString({ lineWidth: 0, singleQuote: true });
}

/** Gives each sub-scale the spelling that comes first. */
function unifyScaleNames(items: DraftItem[]): DraftItem[] {
  const byScale = Map.groupBy(items, ({ scale = '' }) => getScaleKey(scale));
  return items.map((item) => ({
    ...item,
    scale: byScale.get(getScaleKey(item.scale ?? ''))![0]!.scale,
  }));
}

/** By sub-scale, with "" for items that have none. */
function getDirections(items: DraftItem[], file: string): Map<string, Desirable> {
  const directions = new Map<string, Desirable>();
  for (const { scale = '', desirable } of items) {
    if (!desirable) continue;
    if (!directions.has(scale)) directions.set(scale, desirable);
    if (directions.get(scale) === desirable) continue;
    const message = `"desirable" is both lower and higher for ${scale || 'the total'}. It describes the total: mark items that run the other way as "reverse".`;
    throw new InputError(message, { file });
  }
  return directions;
}

/** A Map keeps the order in which the options are shown. */
function toScoreMap(options: Option[]): Map<number, string> {
  return new Map(options.map(({ value, label }) => [value, label]));
}

function areOptionsEqual(a: Option[], b: Option[]): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function findMostCommon(lists: Option[][]): Option[] {
  return JSON.parse(modeFast(lists.map((options) => JSON.stringify(options)))) as Option[];
}
