/** What `persona correct --json` prints, and how its figures are listed and worded. Webviews load it. */
import { formatFixed, formatInterval, NONE } from '../../report/format.ts';
import type { Correction, GroupCorrection, QuestionCorrection, Subject } from './analysis.ts';

/** Its own figures are those of `results[0]`. A value that is undefined is null. */
export interface CorrectReport extends QuestionCorrection {
  kind: 'correct';
  /** The name of the table or of the run directory. */
  table: string;
  weight: string | null;
  /** False if some result has no corrected estimate, or no labelled row with a prediction. The exit status is then 1. */
  measured: boolean;
  verdict: {
    /** `no-gain`: the model added under a tenth to the humans, or no more than chance could. */
    kind: 'gain' | 'no-gain' | 'not-random' | 'not-measured';
    text: string;
  };
  notes: string[];
  /** Null if there are no expectations. */
  passed: boolean | null;
  expectations: { name: string; status: 'pass' | 'outside' | 'inconclusive'; message: string }[];
  /** One for a table. For a run, one for each model, question and persona set. */
  results: QuestionCorrection[];
}

export interface Figure extends Correction {
  label: string;
  isShare: boolean;
}

/** The mean, unless it repeats a share, and then each option's share. */
export function listFigures({ measure }: QuestionCorrection, group: GroupCorrection): Figure[] {
  const shares = group.shares.map((share) => ({ ...share, label: share.answer, isShare: true }));
  if (measure === 'mean') return [{ ...group, label: 'Mean', isShare: false }, ...shares];
  return shares.length > 0 ? shares : [{ ...group, label: 'Share of 1', isShare: true }];
}

/** What the verdict and the expectations are about: `estimate`, or every share if there is none. */
export function listMainFigures(result: QuestionCorrection): Figure[] {
  const figures = listFigures(result, result);
  if (result.measure === null) return figures;
  if (result.measure === 'mean' || figures.length === 1) return figures.slice(0, 1);
  return figures.slice(-1);
}

/** A share is in percent. */
export function formatFigure(
  { isShare }: Pick<Figure, 'isShare'>,
  { estimate, ci }: { estimate: number | null; ci?: Correction['ci'] },
): { text: string; detail?: string } {
  if (estimate === null) return { text: NONE };
  const [scale, digits, unit] = isShare ? [100, 1, '%'] : [1, 2, ''];
  return {
    text: formatFixed(estimate * scale, digits) + unit,
    detail: ci ? formatInterval([ci[0] * scale, ci[1] * scale], digits) : undefined,
  };
}

export function formatFigureText(...parameters: Parameters<typeof formatFigure>): string {
  const { text, detail } = formatFigure(...parameters);
  return detail ? `${text} ${detail}` : text;
}

export function formatSubject({ question, personaSet, model }: Subject): string {
  return [question, personaSet, model].filter((part) => part !== null).join(', ');
}
