import { distance } from 'fastest-levenshtein';
import { InputError, type Problem } from '../input/problem.ts';
import { createUnknownNameProblem, findNearestName, normalizeName } from '../input/suggest.ts';
import type { KeyPath, YamlSource } from '../input/yaml.ts';
import { getScaleRange, type Item, type Scale } from './questionnaire.ts';
import type { QuestionnaireFile } from './schema.ts';

type Members = Pick<Scale, 'name' | 'items'>;
type Details = Pick<QuestionnaireFile, 'desirable' | 'bands' | 'norm'>;

const TOTAL = 'total';

/** Equal for two spellings of one scale name, such as "Night" and "night.". */
export function getScaleKey(name: string): string {
  return normalizeName(
    name
      .normalize('NFKC')
      .replace(/[\p{Cf}.,;:!?*'"‘’“”]/gu, '')
      .replace(/\p{Pd}/gu, '-'),
  );
}

/** The sub-scales that items name and, where the file describes or needs one, the total. */
export function readScales(
  source: YamlSource,
  definition: QuestionnaireFile,
  items: Item[],
): { scales: Scale[]; problems: Problem[] } {
  const members = new Map<string, Members>();
  const unassigned: number[] = [];
  definition.items.forEach((item, index) => {
    const names = typeof item === 'string' ? [] : [item.scale ?? []].flat();
    if (names.length === 0) unassigned.push(index);
    for (const name of names) {
      const scale = members.get(getScaleKey(name)) ?? { name, items: [] };
      if (scale.items.at(-1) !== index) scale.items.push(index);
      members.set(getScaleKey(name), scale);
    }
  });

  const described = new Map<string, { details: Details; path: KeyPath }>();
  for (const [name, details] of Object.entries(definition.scales ?? {})) {
    const path = ['scales', name];
    described.set(getScaleKey(name), { details, path });
    if (members.has(getScaleKey(name))) continue;
    const known = [...members.values()].map((scale) => scale.name);
    throw new InputError([
      createUnknownNameProblem('scale', name, known, source.file, source.getKeySpan(path)),
    ]);
  }

  checkLists(source, members);
  const problems = checkScaleNames(source, [...members.values()]);
  if (unassigned.length > 0 && members.size > 0) {
    const message = `Item ${unassigned[0]! + 1} has no scale, so it counts only toward the total of all items.`;
    problems.push({
      severity: 'warning',
      message,
      place: source.getLocation(['items', unassigned[0]!]),
    });
  }
  if (unassigned.length > 0 || definition.bands || definition.norm) {
    if (unassigned.length > 0 || !members.has(TOTAL)) {
      members.set(TOTAL, { name: TOTAL, items: [...items.keys()] });
    }
    if (!described.has(TOTAL)) described.set(TOTAL, { details: definition, path: [] });
  }

  const scales = [...members].map(([key, scale]) => {
    const { details, path } = described.get(key) ?? { details: {}, path: [] };
    return createScale(source, path, scale, { desirable: definition.desirable, ...details }, items);
  });
  return { scales, problems };
}

/** "Warmth, Tension" is one name to YAML, which would take the item out of both scales. */
function checkLists(source: YamlSource, members: Map<string, Members>): void {
  for (const { name, items } of members.values()) {
    const parts = name.split(/\s*[,;]\s*/);
    if (parts.length === 1 || !parts.every((part) => members.has(getScaleKey(part)))) continue;
    const message = `For an item in several scales, write "scale: [${parts.join(', ')}]".`;
    throw new InputError(message, source.getLocation(['items', items[0]!, 'scale']));
  }
}

/** A mistyped name would silently take an item out of its scale. */
function checkScaleNames(source: YamlSource, scales: Members[]): Problem[] {
  const larger = scales.filter(({ items }) => items.length > 1).map(({ name }) => name);
  for (const [index, { name, items }] of scales.entries()) {
    const suggestion = items.length === 1 && findNearestName(name.normalize('NFKC'), larger);
    const similar = scales.slice(0, index).find((other) => isMisspelling(name, other.name));
    if (!suggestion && !similar) continue;
    const message = suggestion
      ? `Only this item has the scale "${name}". Did you mean "${suggestion}"?`
      : `"${similar!.name}" and "${name}" are scored as two scales. If they are one, spell them alike.`;
    return [
      { severity: 'warning', message, place: source.getLocation(['items', items[0]!, 'scale']) },
    ];
  }
  return [];
}

/** One edit apart, in a word and not in a suffix such as "Factor 2" or "Scale B". */
function isMisspelling(name: string, other: string): boolean {
  const [words, otherWords] = [name, other].map(
    (text) =>
      text
        .toLowerCase()
        .match(/\p{L}{4,}/gu)
        ?.join('') ?? '',
  );
  return (
    distance(getScaleKey(name), getScaleKey(other)) === 1 &&
    distance(words!, otherWords!) === 1 &&
    !/(?:\p{Lu}|\d)$/u.test(name)
  );
}

function createScale(
  source: YamlSource,
  path: KeyPath,
  members: Members,
  { desirable, bands = [], norm }: Details,
  items: Item[],
): Scale {
  const fail = (message: string, ...keys: KeyPath): never => {
    throw new InputError(message, source.getLocation([...path, ...keys]));
  };
  const [low, high] = getScaleRange({ items }, members);
  if (norm && (norm.mean < low || norm.mean > high)) {
    const range = `totals run from ${low} to ${high}`;
    fail(`The norm's mean is ${norm.mean}, but ${range}. Give the norm of the total.`, 'norm');
  }
  const ascending = bands.toSorted((a, b) => a.from - b.from);
  ascending.forEach((band, index) => {
    const keys = ['bands', bands.indexOf(band)];
    const previous = ascending[index - 1];
    if (band.from > band.to) fail(`The band "${band.label}" ends before it starts.`, ...keys);
    if (previous && previous.to >= band.from) {
      fail(`The bands "${previous.label}" and "${band.label}" overlap.`, ...keys);
    }
  });
  return {
    ...members,
    desirable:
      desirable ??
      fail('Say which totals are socially desirable: add "desirable: lower" or "higher".'),
    bands: ascending,
    norm: norm
      ? { mean: norm.mean, sd: norm.sd ?? null, source: norm.source ?? 'Not given' }
      : null,
  };
}
