import { distance } from 'fastest-levenshtein';
import type { Problem, SourceFile, Span } from './problem.ts';
import { getSourceLocation } from './problem.ts';

const MAX_NAMES_LISTED = 12;

/** Equal for two spellings of one name, such as "User ID" and "user_id". */
export function normalizeName(name: string): string {
  return name
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s_\u200B-]+/g, '');
}

/** The name in `known` with the least edit distance to `input`, if it is small enough. */
export function findNearestName(input: string, known: readonly string[]): string | undefined {
  let nearest: string | undefined;
  let nearestDistance = Math.max(2, Math.floor(input.length / 3)) + 1;
  for (const name of known) {
    const edits = distance(input.toLowerCase(), name.toLowerCase());
    if (edits < nearestDistance && edits < name.length) [nearest, nearestDistance] = [name, edits];
  }
  return nearest;
}

/** The sentence that follows "X is unknown.", with its leading space; empty if nothing is known. */
export function formatSuggestion(input: string, known: readonly string[]): string {
  const nearest = findNearestName(input, known);
  if (nearest !== undefined) return ` Did you mean "${nearest}"?`;
  if (known.length === 0) return '';
  const more = known.length > MAX_NAMES_LISTED ? ', ...' : '.';
  return ` Choose from: ${known.slice(0, MAX_NAMES_LISTED).join(', ')}${more}`;
}

/** An error for the mistyped name at `span`, with a quick fix when a known name is near. */
export function createUnknownNameProblem(
  kind: string,
  input: string,
  known: readonly string[],
  file: SourceFile,
  span: Span,
): Problem {
  const nearest = findNearestName(input, known);
  const fixable = nearest !== undefined && file.text.slice(span.start, span.end) === input;
  return {
    severity: 'error',
    message: `Unknown ${kind} "${input}".${formatSuggestion(input, known)}`,
    place: getSourceLocation(file, span),
    fix: fixable ? { title: `Change to "${nearest}"`, span, text: nearest } : undefined,
  };
}
