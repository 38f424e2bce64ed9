import { min, sumSimple } from 'simple-statistics';
import type { Variables } from '../../../persona/template.ts';
import { runUnequalVarianceAnova } from '../../../stats/anova.ts';
import { getSeparationP } from '../../../stats/exact-tests.ts';
import type { TEstimate } from '../../../stats/t-test.ts';
import {
  estimateDifference,
  MIN_TRIAL_COUNT,
  type TwoSamples,
} from '../../../stats/two-samples.ts';
import type { Estimate } from './figures.ts';
import { isUnconfirmed, type Finding } from './findings.ts';
import {
  flattenPersona,
  groupValues,
  listVariableNames,
  MIN_GROUP_SIZE,
} from './persona-groups.ts';
import { adjustP } from './repeated-intervals.ts';
import { orderByDesirability } from './scorer.ts';
import { estimateShift, getMean } from './shift.ts';

export interface Breakdown {
  variable: string;
  groups: BreakdownGroup[];
  /** Of a test that the shift is the same in every group. */
  p: number | null;
  /** After correcting for the number of breakdowns in the report. */
  differs: boolean;
}

/** Its interval is Student's, and is not corrected for the number of groups. */
export interface BreakdownGroup extends Estimate {
  /** A level, or a range such as "18 to 34". */
  label: string;
  n: number;
  naiveMean: number;
  informedMean: number;
  reliable: boolean;
}

type Tested = Omit<Breakdown, 'differs'>;

/** For each finding, its shift by each persona variable. */
export function breakDownAll(findings: Finding[]): Breakdown[][] {
  const all = findings.map((finding) => {
    if (isUnconfirmed(finding.figures)) return [];
    const personas = finding.scorer.cell.population?.personas.map(flattenPersona) ?? [];
    return listVariableNames(personas).flatMap((name) => breakDown(finding, personas, name) ?? []);
  });
  const alpha = 0.05 / all.flat().filter(({ p }) => p !== null).length;
  return all.map((own) =>
    own.map((tested) => ({ ...tested, differs: tested.p !== null && tested.p < alpha })),
  );
}

function breakDown(
  { shift: { samples }, scale, figures }: Finding,
  personas: readonly Variables[],
  variable: string,
): Tested | null {
  const groups = groupValues(samples.personas!.map((persona) => personas[persona]?.[variable]));
  if (groups.length < 2) return null;
  const parts = groups.map(({ members }): TwoSamples => {
    const selectMembers = (values: number[]): number[] => members.map((index) => values[index]!);
    return {
      first: selectMembers(samples.first),
      second: selectMembers(samples.second),
      personas: selectMembers(samples.personas!),
    };
  });
  const rows = parts.map((part, index): BreakdownGroup => {
    const [naive, informed] = orderByDesirability(scale, part.first, part.second);
    return {
      label: groups[index]!.label,
      n: naive.length,
      naiveMean: getMean(naive)!,
      informedMean: getMean(informed)!,
      ...estimateShift(part, figures),
      reliable: naive.length >= MIN_TRIAL_COUNT,
    };
  });
  const testable = parts
    .filter(({ first }) => first.length >= MIN_GROUP_SIZE)
    .map(estimateDifference);
  return {
    variable,
    groups: rows,
    p: testable.length < 2 ? null : adjustP(figures, testEqualShifts(testable)),
  };
}

function testEqualShifts(shifts: TEstimate[]): number {
  const p = runUnequalVarianceAnova(shifts);
  if (p !== null) return p;
  if (shifts.every(({ value }) => value === shifts[0]!.value)) return 1;
  // Nothing varies within a group. This bounds the chance that a permutation would do as much.
  const sizes = shifts.map(({ df }) => df + 1);
  return shifts.length * getSeparationP(min(sizes), sumSimple(sizes) - min(sizes));
}
