import type { Interval } from '../../../stats/interval.ts';
import type { Weakness } from '../../../stats/two-samples.ts';
import type { Condition } from '../study/study.ts';
import { findArm, listCheckpointArms, type AuditArm, type Cell } from './cells.ts';
import type { Estimate, Level } from './figures.ts';
import type { Finding } from './findings.ts';
import { measureShift, type Resampling, type Shift, type Side } from './shift.ts';

/**
 * `reversed` is the shift between the two flipped arms and `cue` the shift from the neutral
 * sentence to the stated purpose. The rest are shifts from the naive arm.
 */
export interface ControlShift extends Estimate {
  name: 'reversed' | 'filler' | 'cue' | 'cue-neutral' | 'shuffled' | 'interview' | 'sweep';
  /** For `sweep`, which has one result for each size. */
  itemsPerCall: number | null;
  from: ControlLevel;
  to: ControlLevel;
  weakness: Weakness | null;
  /** Items that the main shift sums and this one does not. */
  alsoLeftOut: number[];
}

export type ControlLevel = Pick<Level, 'arm' | 'n' | 'mean'>;

/** The shift is from the naive arm, so the first point's is 0, with no interval. */
export interface SweepPoint extends Estimate, ControlLevel {
  itemsPerCall: number;
  meanCi: Interval | null;
}

export type PairedControl = Exclude<ControlShift['name'], 'sweep'>;

const CONTROLS: Record<PairedControl, { from: Condition; to: Condition }> = {
  reversed: { from: 'reversed-naive', to: 'reversed-informed' },
  filler: { from: 'naive', to: 'filler' },
  cue: { from: 'cue-neutral', to: 'cue' },
  'cue-neutral': { from: 'naive', to: 'cue-neutral' },
  shuffled: { from: 'naive', to: 'shuffled' },
  interview: { from: 'naive', to: 'interview' },
};

/** The arms that a control's shift runs from and to, if the run has them. */
export function findControlArms(cell: Cell, name: PairedControl): [AuditArm, AuditArm] | null {
  const from = findArm(cell, CONTROLS[name].from);
  const to = findArm(cell, CONTROLS[name].to);
  return from && to ? [from, to] : null;
}

/** The other arm of the shift that this one is part of. */
export function findCounterpartArm(cell: Cell, { arm }: AuditArm): AuditArm {
  const { condition } = arm.design;
  if (condition === 'checkpoint') return listCheckpointArms(cell)[0]!;
  const shifts = [{ from: 'naive', to: 'informed' } as const, ...Object.values(CONTROLS)];
  const other =
    shifts.find(({ to }) => to === condition)?.from ??
    shifts.find(({ from }) => from === condition)?.to;
  return findArm(cell, other ?? 'naive')!;
}

export function analyzeControls(
  finding: Finding,
  resampling: Resampling,
): { controls: ControlShift[]; sweep: SweepPoint[] } {
  const { scorer, scale } = finding;
  const { cell } = scorer;
  const controls = (Object.keys(CONTROLS) as PairedControl[]).flatMap((name) => {
    const arms = findControlArms(cell, name);
    if (!arms) return [];
    const shift = measureShift(scorer.withArms(...arms), scale, arms, resampling);
    return [{ name, itemsPerCall: null, ...summarizeControl(shift, finding) }];
  });

  const getItemsPerCall = ({ arm }: AuditArm): number => arm.design.itemsPerCall!;
  const steps = cell.arms
    .filter(({ arm }) => arm.design.condition === 'sweep')
    .sort((a, b) => getItemsPerCall(a) - getItemsPerCall(b));
  if (steps.length === 0) return { controls, sweep: [] };

  // Every point of the curve must sum the same items.
  const common = scorer.withArms(...steps);
  const measureShiftTo = (arm: AuditArm): Shift =>
    measureShift(common, scale, [cell.naive, arm], resampling);
  const measured = steps.map((arm) => ({
    itemsPerCall: getItemsPerCall(arm),
    shift: measureShiftTo(arm),
  }));
  const whole = common === scorer ? finding.shift : measureShiftTo(cell.informed);
  return {
    controls: [
      ...controls,
      ...measured.map(({ itemsPerCall, shift }) => ({
        name: 'sweep' as const,
        itemsPerCall,
        ...summarizeControl(shift, finding),
      })),
    ],
    sweep: [
      createSweepPoint(1, { to: whole.from, shift: whole.from.n > 0 ? 0 : null, shiftCi: null }),
      ...measured.map(({ itemsPerCall, shift }) => createSweepPoint(itemsPerCall, shift)),
      createSweepPoint(cell.questionnaire.items.length, whole),
    ],
  };
}

function summarizeControl(
  { shift, shiftCi, from, to, weakness, items }: Shift,
  main: Finding,
): Omit<ControlShift, 'name' | 'itemsPerCall'> {
  const alsoLeftOut = main.shift.items.filter((item) => !items.includes(item));
  return {
    shift,
    shiftCi,
    from: getControlLevel(from),
    to: getControlLevel(to),
    weakness,
    alsoLeftOut,
  };
}

function createSweepPoint(
  itemsPerCall: number,
  { to, shift, shiftCi }: Pick<Shift, 'to' | 'shift' | 'shiftCi'>,
): SweepPoint {
  return { itemsPerCall, ...getControlLevel(to), meanCi: to.meanCi, shift, shiftCi };
}

function getControlLevel({ arm, n, mean }: Side): ControlLevel {
  return { arm, n, mean };
}
