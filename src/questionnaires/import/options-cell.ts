import { shortenText } from '../../tables/table.ts';
import { MAX_OPTIONS, parseScore } from '../options.ts';
import type { Option } from '../questionnaire.ts';
import type { ImportNotes } from './draft.ts';

export const OPTIONS_EXAMPLE = '"0 = Never | 1 = Sometimes | 2 = Often"';

// A decimal comma counts only before "=" or ":", since "1,2 times" is score 1 in REDCap's style.
const OPTION = /^([-+−]?\d+(?:\.\d+|,\d+(?= ?[=:]))?)\s*(?:$|(?:[=:,)]|[.–-] )(.*))/;
const SCORE = String.raw`[-+−]?\d{1,4}(?:[.,]\d{1,4})?`;
/** What shows that a number starts an option. The colon of 7:30 does not. */
const MARK = String.raw`(?: ?=| ?:(?!\d\d)|(?:[.)]| [-–]) \p{L})`;
const NEXT = `(?=${SCORE}${MARK})`;
/** Not within a label's range or number, as in "0 to 4: mild" or "1,000 - more". */
const AFTER_LABEL = String.raw`(?:(?<!\d)|(?=[^\d|]{1,5}${SCORE} ?=))`;
const ELLIPSIS = String.raw`(?:…|\.{3,9})`;
const BOUNDARY = createUnbracketedPattern(
  String.raw`; ?(?=${SCORE}(?:${MARK}|, ))`,
  // Not the decimal comma of a score.
  String.raw`(?<!(?:^|[,;] )[-+−]?\d{1,4})(?:${AFTER_LABEL},|,(?!\d{3}))${NEXT}`,
  // In REDCap's style, as in "1, 1 - Never", the label often repeats the score.
  String.raw`(?:(?<!^${SCORE}),| /|${AFTER_LABEL} [–—-]) ${NEXT}`,
  // The comma of "0=Under 5,1=More" is no decimal comma.
  String.raw`(?<![=:]|^${SCORE},) (?!\d{1,4},)(?=${SCORE} ?=)`,
);
const RANGE = createUnbracketedPattern(
  String.raw`(?:[,;|\n] ?${ELLIPSIS} ?[,;|\n]?|${ELLIPSIS}) ?${NEXT}`,
  String.raw`${AFTER_LABEL},? to (?=${SCORE} ?[=:](?!\d\d))`,
);
/** As papers write it: 1 (not at all) to 7 (very much). */
const BRACKETED = /(?<=\d) ?\(([^()]*)\)/g;

/** Reads a cell of scores and labels. "1 = Low … 7 = High" has the points between too. */
export function parseOptions(cell: string, fail: (message: string) => never): Option[] {
  let text = cell.replace(/[^\S\n]+/g, ' ');
  if (/^[-+−]?\d+ ?\(/.test(text)) text = text.replace(BRACKETED, ' = $1');
  // A label may hold a semicolon, if something else parts the options.
  const separator = /[|\n]/.test(text) ? /[|\n]/ : /;/;
  const runs = text.split(RANGE).map((run) =>
    run
      .split(separator)
      .flatMap((piece) => piece.trim().split(BOUNDARY))
      .filter(Boolean)
      .map((option) => parseOption(option.trim(), fail)),
  );
  return runs.flatMap((run, index) => {
    const [last, next] = [run.at(-1), runs[index + 1]?.[0]];
    if (!last || !next) return run;
    const between = createPointsBetween(last, next);
    return [...run, ...(between ?? fail(`List the scores from ${last.value} to ${next.value}.`))];
  });
}

function parseOption(option: string, fail: (message: string) => never): Option {
  const [, score = '', label = ''] = OPTION.exec(option) ?? [];
  const value = parseScore(score);
  if (value !== undefined) return { value, label: label.trim() };
  return fail(`"${shortenText(option)}" has no score. Write ${OPTIONS_EXAMPLE}.`);
}

/** Any of the patterns, but not within a label's brackets, as in "A few (1 to 2) times". */
function createUnbracketedPattern(...patterns: string[]): RegExp {
  return new RegExp(String.raw`(?:${patterns.join('|')})(?<!\([^()]{0,80})`, 'u');
}

/** Such answers have nothing between them, however they are weighted. */
const YES_OR_NO = /^(?:yes|no|true|false|present|absent)(?:$|,)/i;
const MIN_ANCHOR_RANGE = 3;

/** The unlabelled whole numbers between two options. Undefined if the range is not integer or too long. */
function createPointsBetween({ value: from }: Option, { value: to }: Option): Option[] | undefined {
  const steps = Math.abs(to - from);
  if (!Number.isInteger(from) || !Number.isInteger(to) || steps >= MAX_OPTIONS) return undefined;
  return Array.from({ length: steps - 1 }, (_, index) => ({
    value: from + Math.sign(to - from) * (index + 1),
    label: '',
  }));
}

/**
 * Takes each item's options. Scores that skip values are the anchors of a longer scale, or weights.
 * A note says which.
 */
export function expandAnchors(items: Option[][], notes: ImportNotes): Option[][] {
  const weighted = items.filter((options) => skipsValues(options) && !mayBeAnchors(options));
  const weights = new Set(weighted.map((options) => getSortedScores(options).slice(0, 2).join()));
  return items.map((options) => {
    if (!skipsValues(options)) return options;
    const scores = getSortedScores(options);
    // Beside an item scored 0, 5 and 10, as in the Barthel Index, 0 and 5 are weights too.
    if (!mayBeAnchors(options) || weights.has(scores.join())) {
      const description = 'Scores that skip values are kept so. For the points between, write "…"';
      notes.add(description, scores.join(', '));
      return options;
    }
    const description = 'Read as the anchors of a scale, with unlabelled points between them';
    notes.add(description, scores.join(', '));
    return fillPoints(options);
  });
}

function getSortedScores(options: readonly Option[]): number[] {
  return options.map(({ value }) => value).sort((a, b) => a - b);
}

function skipsValues(options: readonly Option[]): boolean {
  const skips = getSortedScores(options).some(
    (score, index, all) => index > 0 && score - all[index - 1]! > 1,
  );
  return skips && !options.some(({ label }) => YES_OR_NO.test(label));
}

function mayBeAnchors(options: readonly Option[]): boolean {
  const scores = getSortedScores(options);
  const [low, high] = [scores[0]!, scores.at(-1)!];
  if (!scores.every(Number.isInteger) || high - low < MIN_ANCHOR_RANGE || high - low >= MAX_OPTIONS)
    return false;
  const isUsualStart = low === 1 || low === -high;
  if (scores.length === 2) return isUsualStart || low === 0;
  // With a third anchor, 0, 5 and 10 are as likely to be weights.
  return isUsualStart && scores.length === 3 && scores[1] === (low + high) / 2;
}

function fillPoints(options: readonly Option[]): Option[] {
  const sorted = options.toSorted((a, b) => a.value - b.value);
  const ordered = options[0] === sorted.at(-1) ? sorted.toReversed() : sorted;
  return ordered.flatMap((option, index) => {
    const next = ordered[index + 1];
    return next ? [option, ...createPointsBetween(option, next)!] : [option];
  });
}
