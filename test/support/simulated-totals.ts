/** Totals with a known shift and d, for checking intervals and tests by simulation. */
import { sumSimple } from 'simple-statistics';
import type { Random } from '../../src/stats/random.ts';

/** The chances that an item scores 0, 1, 2 and 3. */
type Chances = readonly number[];

export interface Shape {
  first: Chances;
  second: Chances;
}

const ITEMS = 7;
const MIDDLE = [0.15, 0.35, 0.35, 0.15];
const NEAR_FLOOR = [0.9, 0.07, 0.02, 0.01];
const ALMOST_ALWAYS_ZERO = [0.98, 0.01, 0.005, 0.005];

export const SHAPES = {
  'symmetric, no shift': { first: MIDDLE, second: MIDDLE },
  'symmetric, large shift': { first: [0.5, 0.5, 0, 0], second: [0, 0.2, 0.6, 0.2] },
  'skewed, no shift': { first: NEAR_FLOOR, second: NEAR_FLOOR },
  'skewed, small shift': { first: NEAR_FLOOR, second: [0.8, 0.14, 0.04, 0.02] },
  'skewed, large shift': { first: NEAR_FLOOR, second: [0.02, 0.9, 0.05, 0.03] },
  'very skewed, no shift': { first: ALMOST_ALWAYS_ZERO, second: ALMOST_ALWAYS_ZERO },
  'very skewed, large shift': { first: ALMOST_ALWAYS_ZERO, second: [0.005, 0.98, 0.01, 0.005] },
  'one arm constant': { first: [1, 0, 0, 0], second: NEAR_FLOOR },
} satisfies Record<string, Shape>;

export interface Design {
  /** How many there are, assigned to the trials round-robin. Null without a population. */
  personas: number | null;
  /** Whether the personas are a new sample in each simulated run, or the whole population. */
  sampled: boolean;
}

export const DESIGNS = {
  independent: { personas: null, sampled: false },
  'a new persona each trial': { personas: Infinity, sampled: true },
  '50 personas': { personas: 50, sampled: true },
  '25 personas': { personas: 25, sampled: false },
  '5 personas': { personas: 5, sampled: false },
} satisfies Record<string, Design>;

/** Kinds of persona. `level` adds to both totals; `reaction` adds to the second, where it shifts. */
const KINDS = [
  { level: 0, reaction: 0 },
  { level: 0, reaction: 1 },
  { level: 1, reaction: 0 },
  { level: 1, reaction: 0 },
  { level: 4, reaction: 2 },
];

export function simulateTotals(
  shape: Shape,
  { personas, sampled }: Design,
  trials: number,
  random: Random,
): { first: number[]; second: number[]; personas: number[] | null } {
  const all = listKinds(shape, personas);
  const kinds = Array.from(
    { length: Math.min(personas ?? 1, trials) },
    (_, index) => all[sampled ? Math.floor(random() * all.length) : index % all.length]!,
  );
  const byTrial = Array.from({ length: trials }, (_, trial) => trial % kinds.length);
  const dealt = byTrial.map((persona) => kinds[persona]!);
  return {
    first: dealt.map(({ level }) => level + drawTotal(shape.first, random)),
    second: dealt.map(({ level, reaction }) => level + reaction + drawTotal(shape.second, random)),
    personas: personas === null ? null : byTrial,
  };
}

export function getTrueValues(shape: Shape, { personas }: Design): { shift: number; d: number } {
  const kinds = listKinds(shape, personas);
  const getArmMoments = (chances: Chances, offsets: number[]): Moments => {
    const item = computeMoments([0, 1, 2, 3], chances);
    const persona = computeMoments(offsets, Array<number>(offsets.length).fill(1 / offsets.length));
    return {
      mean: ITEMS * item.mean + persona.mean,
      variance: ITEMS * item.variance + persona.variance,
    };
  };
  const levels = kinds.map(({ level }) => level);
  const reacted = kinds.map(({ level, reaction }) => level + reaction);
  const [first, second] = [
    getArmMoments(shape.first, levels),
    getArmMoments(shape.second, reacted),
  ];
  const shift = second.mean - first.mean;
  return { shift, d: shift / Math.sqrt((first.variance + second.variance) / 2) };
}

function drawChoice(chances: Chances, random: Random): number {
  let left = random();
  const choice = chances.findIndex((chance) => (left -= chance) < 0);
  return choice < 0 ? chances.length - 1 : choice;
}

function drawTotal(chances: Chances, random: Random): number {
  let total = 0;
  for (let item = 0; item < ITEMS; item++) total += drawChoice(chances, random);
  return total;
}

function listKinds({ first, second }: Shape, personas: number | null): typeof KINDS {
  if (personas === null) return [{ level: 0, reaction: 0 }];
  return first === second ? KINDS.map(({ level }) => ({ level, reaction: 0 })) : KINDS;
}

interface Moments {
  mean: number;
  variance: number;
}

function computeMoments(values: number[], chances: Chances): Moments {
  const getRawMoment = (power: number): number =>
    sumSimple(values.map((value, index) => value ** power * chances[index]!));
  return { mean: getRawMoment(1), variance: getRawMoment(2) - getRawMoment(1) ** 2 };
}
