/** The sentences of a match's verdict. Webviews load this file. */
import type { Finding, Tone } from '../../report/document.ts';
import {
  capitalizeText,
  formatCount,
  formatInterval,
  formatList,
  formatNumber,
  formatQuantity,
  joinSentences,
  NONE,
} from '../../report/format.ts';
import {
  MIN_EFFECTIVE_SIZE,
  USES,
  type Check,
  type MatchFindings,
  type Use,
  type UseResult,
} from './analysis/findings.ts';

export const USE_NAMES: Record<Use, string> = {
  means: 'Means',
  spread: 'Spread',
  subgroups: 'Subgroups',
  structure: 'Structure',
};

const TONES: Record<UseResult['status'], Tone> = {
  equivalent: 'good',
  different: 'bad',
  inconclusive: 'open',
  'not-checked': 'info',
};

const UNCHECKED_REASONS: Record<Use, string> = {
  means: 'it needs a column with values',
  spread: 'it needs an ordered column',
  subgroups: 'it needs a "by" column whose groups have people',
  structure: 'it needs two columns that are ordered or have two categories',
};

/** Shares are shown as percentages, and their differences in points. */
export function getDisplayScale({ figure }: Pick<Check, 'figure'>): {
  factor: number;
  digits: number;
  suffix: string;
} {
  const isShare = figure === 'share' || figure === 'duplicates';
  return isShare ? { factor: 100, digits: 1, suffix: '%' } : { factor: 1, digits: 2, suffix: '' };
}

export function formatFigure(check: Pick<Check, 'figure'>, value: number | null): string {
  const { factor, digits, suffix } = getDisplayScale(check);
  return value === null ? NONE : formatNumber(value * factor, digits) + suffix;
}

export function formatRange(check: Pick<Check, 'figure'>, [low, high]: [number, number]): string {
  const { factor, digits } = getDisplayScale(check);
  return formatInterval([low * factor, high * factor], digits);
}

function describeCheck(check: Check & { pattern?: string | null }): string {
  const { figure, label, synthetic, reference, ci, limits, pattern } = check;
  if (synthetic === null)
    return `${capitalizeText(label)} is undefined in the synthetic table, or has too few rows.`;
  const values =
    figure === 'shape'
      ? `is ${formatFigure(check, synthetic)} from people's`
      : `is ${pattern ? `${pattern}: ` : ''}${formatFigure(check, synthetic)} against people's ${formatFigure(check, reference)}`;
  const noun = figure === 'sd' ? 'ratio' : figure === 'shape' ? 'distance' : 'difference';
  const interval = ci
    ? ` (${noun} ${formatRange(check, ci)}, margin ${formatRange(check, limits)})`
    : '';
  const isSmall = check.status === 'inconclusive' && check.effectiveSize < MIN_EFFECTIVE_SIZE;
  const isOutside =
    check.status === 'inconclusive' && ci && (ci[1] < limits[0] || ci[0] > limits[1]);
  const reason = isOutside
    ? ', but so few real rows could be as far off in one of this many figures'
    : isSmall
      ? `, from under ${MIN_EFFECTIVE_SIZE} effective rows`
      : '';
  return `${capitalizeText(label)} ${values}${interval}${reason}.`;
}

export function describeUse({ uses, measured }: MatchFindings, use: Use): string {
  const { status, checkCount, decidingCount, furthest, sparseColumns } = uses[use];
  const count = `${formatCount(decidingCount)} of ${formatQuantity(checkCount, 'figure')}`;
  switch (status) {
    case 'not-checked':
      return `Not checked: ${measured ? UNCHECKED_REASONS[use] : 'nothing was measured'}.`;
    case 'equivalent':
      return `Equivalent: ${count} within the margin.`;
    case 'different':
      return joinSentences(`Different in ${count}.`, ...furthest.slice(0, 2).map(describeCheck));
    case 'inconclusive':
      if (sparseColumns)
        return `The rows with values are within the margin, but too many have none in ${formatList(sparseColumns)}, and those may differ.`;
      return joinSentences(`Too imprecise to tell in ${count}.`, describeCheck(furthest[0]!));
  }
}

export function listUseFindings(findings: MatchFindings): Finding[] {
  return USES.map((use) => ({
    tone: TONES[findings.uses[use].status],
    label: USE_NAMES[use],
    text: describeUse(findings, use),
  }));
}

export function createMatchVerdict({
  uses,
  measured,
  reference,
  reweighting,
}: MatchFindings): Finding {
  if (!measured)
    return {
      tone: 'warning',
      text: `Nothing was measured, so the data cannot be compared with ${reference.name}.`,
    };
  const [equivalent, different, inconclusive] = (
    ['equivalent', 'different', 'inconclusive'] as const
  ).map((status) => formatList(USES.filter((use) => uses[use].status === status)));
  return {
    tone: different ? 'bad' : inconclusive ? 'open' : 'good',
    text: joinSentences(
      reweighting?.applied && `Reweighted by ${formatList(reweighting.by)}.`,
      different && `Differs from ${reference.name} in ${different}.`,
      equivalent && `Equivalent ${different ? '' : `to ${reference.name} `}in ${equivalent}.`,
      inconclusive && `Too imprecise to tell in ${inconclusive}.`,
    ),
  };
}
