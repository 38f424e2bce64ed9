/** Wording that the report, its document and the editor's marks share. */
import {
  formatInterval,
  formatList,
  formatNumber,
  getCommonDigits,
  joinSentences,
} from '../../../report/format.ts';
import type { Level, SegmentResult } from '../analysis/analyze.ts';
import type { Segment } from '../prompt/segments.ts';
import type { AblationReport } from '../analysis/report.ts';

const MAX_QUOTE_LENGTH = 90;

type Context = Pick<AblationReport, 'target' | 'segments' | 'wholePrompt'>;

/** "patient.persona:12" */
export function formatLocation({ file, line }: Segment): string {
  return `${file}:${line}`;
}

export function shortenText(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ')];
  const isLong = characters.length > MAX_QUOTE_LENGTH;
  return isLong ? `${characters.slice(0, MAX_QUOTE_LENGTH - 1).join('')}…` : characters.join('');
}

/** "4.1 points [3.5, 4.7]" */
export function formatLevel({ value, ci }: Pick<Level, 'value' | 'ci'>): string {
  const digits = getCommonDigits(value, ...ci);
  return `${formatNumber(value, digits)} points ${formatInterval(ci, digits)}`;
}

/** "adds 3.1 points [1.9, 4.3] to the shift" */
export function describeEffect({ effect, effectCi }: SegmentResult, { target }: Context): string {
  return `adds ${formatLevel({ value: effect!, ci: effectCi! })} to the ${target}`;
}

/** How a segment's effect depends on others. Empty if it does not. */
export function describeInteraction(
  { measuredWithout, interactsWith }: SegmentResult,
  { segments }: Context,
): string {
  const quoteSegments = (indices: number[]): string =>
    formatList(indices.map((index) => `"${shortenText(segments[index]!.text)}"`));
  const partners = interactsWith.filter((index) => segments[index]!.confirmed);
  return measuredWithout.length > 0
    ? `Its effect was measured in a prompt without ${quoteSegments(measuredWithout)}, which would hide it.`
    : joinSentences(
        partners.length > 0 && `It appears to act together with ${quoteSegments(partners)}.`,
      );
}
