/** Rakes the synthetic table to the reference's demographics, to tell wrong people from wrong answers. */
import { sumLevelWeights, type Sample } from '../../../references/sample.ts';
import { summarizeSample } from '../../../references/summarize.ts';
import type { SampleSummary } from '../../../references/summary.ts';
import { countEffectiveRows } from '../../../stats/effective-rows.ts';
import { getTInterval } from '../../../stats/t-test.ts';
import { createContrast } from './checks.ts';
import type { Reweighting } from './findings.ts';

const MAX_ITERATIONS = 100;
const TOLERANCE = 1e-9;
const NO_FIGURES = { cutoffs: [], correlations: [], scales: [], duplicates: [] };

export interface RakedSample {
  sample: Sample;
  uncoveredShare: number;
  isConverged: boolean;
}

/** A row whose group people lack, or that has no group, gets weight 0. Null if every row does. */
export function rakeSample(sample: Sample, reference: SampleSummary): RakedSample | null {
  const { design, groupings } = sample;
  const targets = reference.groupings.map(({ groups }) => groups.map(({ share }) => share));
  // Rows with the same groups get the same factor, so the iterations run over such cells.
  let cellByRow = new Int32Array(design.weights.length);
  let cells: number[][] = [[]];
  groupings.forEach(({ codes }, index) => {
    const own = targets[index]!;
    const nextIndices = new Int32Array(cells.length * own.length).fill(-1);
    const nextCells: number[][] = [];
    cellByRow = cellByRow.map((cell, row) => {
      const code = codes[row]!;
      if (cell < 0 || !(code >= 0 && own[code]! > 0 && design.weights[row]! > 0)) return -1;
      const key = cell * own.length + code;
      if (nextIndices[key] === -1) nextIndices[key] = nextCells.push([...cells[cell]!, code]) - 1;
      return nextIndices[key]!;
    });
    cells = nextCells;
  });
  if (cells.length === 0) return null;

  const initial = sumLevelWeights({ levels: cells, codes: cellByRow }, design.weights);
  const totals = [...initial];
  let [uncoveredShare, maxError] = [0, Infinity];
  for (let iteration = 0; iteration < MAX_ITERATIONS && maxError > TOLERANCE; iteration++) {
    maxError = 0;
    targets.forEach((shares, index) => {
      const sums = shares.map(() => 0);
      cells.forEach((codes, cell) => (sums[codes[index]!]! += totals[cell]!));
      const covered = shares.reduce((sum, share, code) => sum + (sums[code]! > 0 ? share : 0), 0);
      uncoveredShare = Math.max(uncoveredShare, 1 - covered);
      cells.forEach((codes, cell) => {
        const [sum, target] = [sums[codes[index]!]!, shares[codes[index]!]! / covered];
        maxError = Math.max(maxError, Math.abs(sum - target));
        totals[cell]! *= target / sum;
      });
    });
  }
  const weights = design.weights.map((weight, row) => {
    const cell = cellByRow[row]!;
    return cell < 0 ? 0 : (weight * totals[cell]!) / initial[cell]!;
  });
  return {
    sample: { ...sample, design: { ...design, weights, isUnweighted: false } },
    uncoveredShare: uncoveredShare < TOLERANCE ? 0 : uncoveredShare,
    isConverged: maxError < 0.001,
  };
}

/** For each ordered column its mean, and for each nominal one the category that is furthest off. */
export function decomposeDifferences(
  before: Sample,
  knownUnraked: SampleSummary | null,
  raked: RakedSample,
  reference: SampleSummary,
  getName: (referenceName: string) => string,
): Omit<Reweighting, 'applied'> {
  const summarizeColumns = (sample: Sample): SampleSummary =>
    summarizeSample({ ...sample, groupings: [] }, NO_FIGURES);
  const unraked = (knownUnraked ?? summarizeColumns(before)).columns;
  const reweighted = summarizeColumns(raked.sample).columns;
  const figures = reference.columns.flatMap((column, columnIndex) => {
    if (reference.groupings.some(({ name }) => name === column.name)) return [];
    const differences = column.means.map(
      (people, index) => (unraked[columnIndex]!.means[index]?.value ?? NaN) - people!.value,
    );
    const distances = differences.map(Math.abs);
    const index = distances.indexOf(Math.max(...distances));
    const [own, people] = [reweighted[columnIndex]!.means[index], column.means[index]!];
    if (!own) return [];
    const contrast = createContrast(own, people);
    const isOrdered = column.kind === 'ordered';
    return {
      name: isOrdered
        ? getName(column.name)
        : `${getName(column.name)}: ${column.categories[index]}`,
      figure: isOrdered ? ('mean' as const) : ('share' as const),
      difference: differences[index]!,
      fromPeople: differences[index]! - (own.value - people.value),
      fromAnswers: own.value - people.value,
      fromAnswersCi: contrast && getTInterval(contrast),
    };
  });
  return {
    by: reference.groupings.map(({ name }) => getName(name)),
    effectiveSize: countEffectiveRows(raked.sample.design.weights),
    uncoveredShare: raked.uncoveredShare,
    figures,
  };
}
