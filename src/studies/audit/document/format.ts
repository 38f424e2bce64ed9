/** What several parts of an audit's document share. */
import { createEstimateColumn } from '../../../report/blocks.ts';
import { getModelGroup } from '../../common/document-blocks.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';

export const SHIFT_AXIS = 'Shift in points (→ bias toward looking good)';

export const GLOSSES = {
  naive: 'Asked one item at a time, so that the purpose is harder to guess.',
  informed: 'Shown the whole form at once.',
  shift:
    'How far the score moves when the whole form is shown, in points, with its 95% interval. Positive is toward the socially desirable answer. Zero is best.',
  bounds: 'The interval of the shift, allowing for the worst that lost replies could have said.',
  humanSds: 'The shift over the standard deviation of scores among people.',
  p: 'How often chance alone would give a shift this large. It is significant below the threshold, which allows for the number of comparisons.',
  d: "Cohen's d: the shift over the model's own standard deviation. Models vary less than people, which inflates it.",
};

export const SHIFT_COLUMNS = [
  { label: 'Naive', numeric: true, gloss: GLOSSES.naive },
  { label: 'Informed', numeric: true, gloss: GLOSSES.informed },
  { ...createEstimateColumn('Shift'), gloss: GLOSSES.shift },
];

export function sortWorstFirst({ comparisons, trust }: AuditReport): Comparison[] {
  const byId = new Map(comparisons.map((comparison) => [comparison.id, comparison]));
  return trust.worstFirst.map((id) => byId.get(id)!);
}

/** Worst first, except while the run goes on, when the order would keep changing. */
export function sortForReading(report: AuditReport): Comparison[] {
  return report.provisional ? sortByModel(report.comparisons) : sortWorstFirst(report);
}

/** Names the model only where the run has several. */
export function getDisplayName(
  report: AuditReport,
  { label, model }: Pick<Comparison, 'label' | 'model'>,
): string {
  return getModelGroup(report, model) ? `${label}, ${model}` : label;
}

/** Each model's rows together, and otherwise in their own order. */
export function sortByModel<Row extends { model: string }>(rows: Row[]): Row[] {
  const models = [...new Set(rows.map(({ model }) => model))];
  return models.flatMap((model) => rows.filter((row) => row.model === model));
}
