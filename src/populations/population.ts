import { getSourceLocation, type Problem } from '../input/problem.ts';
import type { TemplateAnalysis } from '../persona/analysis.ts';
import type { Variables } from '../persona/template.ts';

/** Run directories store it, so a change needs a format migration. */
export interface Population {
  /** One for each distinct row or draw. Rows that differ only in a dropped column stay apart. */
  personas: Variables[];
  /** For each trial, an index into `personas`. Adding trials keeps the earlier ones. */
  byTrial: number[];
  /** Where the personas came from, for the methods paragraph. */
  description: string;
  /** For a table: the variables to store even if no prompt uses them. Absent in format 1. */
  keep?: string[];
  /** For case files: where each persona is written, for messages. Runs do not store it. */
  sources?: string[];
}

/** Format 1 stored every column of a table, and only `description` marks it as one. */
export function isFormat1Table({ keep, description }: Population): boolean {
  return keep === undefined && /^the \d+ rows of /.test(description);
}

/** For a variable that some rows leave empty, unless the template tests it. `cause` says which rows. */
export function createGapWarning(
  analysis: TemplateAnalysis,
  name: string,
  cause: string,
): Problem[] {
  const uses = analysis.variables.filter((use) => use.name === name && !use.isLinked);
  const isTested = uses.some(({ file, span }) =>
    /#(if|unless)\s+\[?$/.test(file.text.slice(Math.max(0, span.start - 20), span.start)),
  );
  if (isTested || uses.length === 0) return [];
  const message = `${cause}, which leaves a gap in their prompts. Put this text in {{#if ${name}}}.`;
  return [{ severity: 'warning', message, place: getSourceLocation(uses[0]!.file, uses[0]!.span) }];
}
