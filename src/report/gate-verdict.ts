import type { ReportDocument } from './document.ts';
import { formatQuantity, joinSentences, toSentence } from './format.ts';

/** Starts the headline and the verdict of a finished report with its gate, if that fails. */
export function leadWithFailedGate(document: ReportDocument): ReportDocument {
  const { gate, status, headline, verdict } = document;
  const [first, ...others] = gate?.cases.filter((each) => each.status !== 'pass') ?? [];
  // With nothing measured, the verdict gives the cause already.
  if (!first || status || !gate!.isMeasured) return document;
  const more = others.length > 0 ? `, nor ${formatQuantity(others.length, 'other')}` : '';
  return {
    ...document,
    headline: `Gate failed. ${headline}`,
    verdict: {
      tone: 'bad',
      label: `The gate fails: "${first.name}" is not shown to hold${more}.`,
      text: joinSentences(verdict.label && toSentence(verdict.label), verdict.text),
    },
  };
}
