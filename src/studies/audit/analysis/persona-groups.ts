import { isRecord } from '../../../input/json.ts';
import type { Value, Variables } from '../../../persona/template.ts';
import { toPlainValue } from '../../../prompts/runtime/values.ts';

/** A group with fewer trials than this is too small to test. */
export const MIN_GROUP_SIZE = 5;
const MAX_UNBINNED_VALUES = 6;
const MAX_LEVELS = 12;
const QUARTILES = [0.25, 0.5, 0.75];
const EMPTY = '(empty)';

interface PersonaGroup {
  label: string;
  /** Indices into the values that were grouped. */
  members: number[];
}

export function listVariableNames(personas: readonly Variables[]): string[] {
  const names = new Set<string>();
  for (const persona of personas) for (const name in persona) names.add(name);
  return [...names];
}

/** Names each nested value by its dotted path. */
export function flattenPersona(persona: Variables): Variables {
  const listEntries = (record: object, prefix: string): [string, unknown][] =>
    Object.entries(record).flatMap(([key, value]) =>
      isRecord(value) ? listEntries(value, `${prefix}${key}.`) : [[prefix + key, value]],
    );
  return Object.fromEntries(listEntries(toPlainValue(persona) as object, '')) as Variables;
}

export function toScalar(value: Value | undefined): string | number | boolean | null {
  const plain = toPlainValue(value) as Value | undefined;
  return typeof plain === 'object' && plain ? JSON.stringify(plain) : (plain ?? null);
}

/** Numbers by quartile once there are many, and the rarest of many levels as one group. */
export function groupValues(values: (Value | undefined)[]): PersonaGroup[] {
  const byValue = Map.groupBy(values.keys(), (index) => toScalar(values[index]) ?? '');
  const empty = byValue.get('');
  byValue.delete('');
  const levels = Array.from(byValue, ([value, members]) => ({ value, members }));
  const groups = levels.every((level): level is Level<number> => typeof level.value === 'number')
    ? groupNumbers(levels)
    : groupLevels(levels);
  return empty ? [...groups, { label: EMPTY, members: empty }] : groups;
}

interface Level<Kind> {
  value: Kind;
  members: number[];
}

function groupNumbers(levels: Level<number>[]): PersonaGroup[] {
  levels.sort((a, b) => a.value - b.value);
  if (levels.length <= MAX_UNBINNED_VALUES) return levels.map(createGroup);
  const size = levels.reduce((sum, { members }) => sum + members.length, 0);
  let below = 0;
  const bins = Map.groupBy(levels, ({ members }) => {
    const middle = (below + members.length / 2) / size;
    below += members.length;
    return QUARTILES.filter((quartile) => quartile < middle).length;
  });
  return Array.from(bins.values(), (bin) => ({
    label: [...new Set([bin[0]!.value, bin.at(-1)!.value])].join(' to '),
    members: bin.flatMap(({ members }) => members),
  }));
}

function groupLevels(levels: Level<unknown>[]): PersonaGroup[] {
  const groups = levels.map(createGroup).sort((a, b) => a.label.localeCompare(b.label, 'en'));
  if (groups.length <= MAX_LEVELS) return groups;
  groups.sort((a, b) => b.members.length - a.members.length);
  const common = groups
    .slice(0, MAX_LEVELS - 1)
    .filter(({ members }) => members.length >= MIN_GROUP_SIZE);
  const rest = groups.slice(common.length).flatMap(({ members }) => members);
  return [...common, { label: '(all others)', members: rest }];
}

function createGroup({ value, members }: Level<unknown>): PersonaGroup {
  return { label: String(value), members };
}
