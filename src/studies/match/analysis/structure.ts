/** Compares what holds across columns: correlations, Cronbach's alpha and repeated records. */
import type { Estimate, FrequencySpectrum, SampleSummary } from '../../../references/summary.ts';
import { compareEstimates, createCheck, createContrast } from './checks.ts';
import type { StructureMatch } from './findings.ts';

const DUPLICATES_MARGIN = 0.1;

/** `synthetic.duplicates` has the set of all columns, then that of the reference's if it has one. */
export function compareStructure(
  synthetic: SampleSummary,
  reference: SampleSummary,
  getName: (referenceName: string) => string,
  margin: number,
): StructureMatch {
  const correlations = reference.correlations.flatMap(({ columns: names, r }, index) => {
    const columns = names.map(getName) as [string, string];
    const subject = {
      figure: 'correlation',
      label: `the correlation of ${columns.join(' and ')}`,
    } as const;
    if (!r) return [];
    const own = synthetic.correlations[index]!.r;
    const contrast = createContrast(own, r);
    if (contrast) contrast.df = Math.min(contrast.df, getTailDf(reference, names, contrast.size));
    return { columns, ...createCheck(subject, own?.value ?? null, r.value, contrast, margin) };
  });
  const alphas = reference.scales.flatMap(({ items: names, alpha, unweightedAlpha }, index) => {
    const [own, items] = [synthetic.scales[index]!, names.map(getName)];
    const subject = {
      figure: 'alpha',
      label: `Cronbach's alpha of ${items[0]} to ${items.at(-1)}`,
    } as const;
    const unweighted = { synthetic: own.unweightedAlpha, reference: unweightedAlpha };
    return alpha
      ? { items, unweighted, ...compareEstimates(subject, own.alpha, alpha, margin / 2) }
      : [];
  });
  const { spectrum } = synthetic.duplicates[0]!;
  return {
    correlations,
    alphas,
    duplicates: compareDuplicates(synthetic.duplicates[1], reference, getName),
    duplicateRowCount: spectrum.reduce(
      (sum, [frequency, count]) => sum + (frequency - 1) * count,
      0,
    ),
  };
}

/**
 * Satterthwaite's degrees of freedom of the least certain variance of the columns `names`, at `size`
 * effective rows. A correlation with a rare symptom rests on the few rows that have it.
 */
function getTailDf({ columns }: SampleSummary, names: readonly string[], size: number): number {
  const dfs = columns.map((column) => {
    const sd = column.kind === 'ordered' && names.includes(column.name) ? column.sd : null;
    if (!sd?.standardError) return Infinity;
    return ((sd.value / sd.standardError) ** 2 * size) / (2 * sd.effectiveSize);
  });
  return Math.max(2, Math.min(...dfs));
}

/** The stored set with the most columns. */
export function selectDuplicateSet({
  duplicates,
}: SampleSummary): SampleSummary['duplicates'][number] | undefined {
  return duplicates
    .filter(({ columns }) => columns.length > 1)
    .sort((a, b) => b.columns.length - a.columns.length)[0];
}

/** People repeat each other too, and more so in a larger table, so both are cut to one size. */
function compareDuplicates(
  synthetic: SampleSummary['duplicates'][number] | undefined,
  reference: SampleSummary,
  getName: (referenceName: string) => string,
): StructureMatch['duplicates'] {
  if (!synthetic) return null;
  const spectra = [synthetic.spectrum, selectDuplicateSet(reference)!.spectrum];
  const sampleSize = Math.min(...spectra.map(countRows));
  if (sampleSize < 2) return null;
  const [own, people] = spectra.map((spectrum): Estimate => {
    const value = Math.max(0, 1 - countExpectedDistinct(spectrum, sampleSize) / sampleSize);
    // The variance of the count of distinct records is below its mean, and twice that of repeats.
    const variance = Math.min(2 * value, 1 - value);
    return {
      value,
      standardError: Math.sqrt(variance / sampleSize),
      df: sampleSize - 1,
      n: sampleSize,
      effectiveSize: sampleSize,
    };
  });
  const subject = { figure: 'duplicates', label: 'the share of duplicated records' } as const;
  return {
    columns: synthetic.columns.map(getName),
    sampleSize,
    ...compareEstimates(subject, own!, people!, DUPLICATES_MARGIN),
  };
}

function countRows(spectrum: FrequencySpectrum): number {
  return spectrum.reduce((sum, [frequency, count]) => sum + frequency * count, 0);
}

/** Hurlbert's rarefaction: the distinct records expected among `size` rows drawn without replacement. */
function countExpectedDistinct(spectrum: FrequencySpectrum, size: number): number {
  const rowCount = countRows(spectrum);
  let [missProbability, drawnCount, distinctCount] = [1, 0, 0];
  for (const [frequency, count] of spectrum) {
    for (; drawnCount < frequency && missProbability > 0; drawnCount++)
      missProbability *= Math.max(0, 1 - size / (rowCount - drawnCount));
    distinctCount += count * (1 - missProbability);
  }
  return distinctCount;
}
