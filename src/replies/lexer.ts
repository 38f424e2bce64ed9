import type { Question } from '../models/model.ts';
import { normalizeText } from './clean.ts';

/**
 * The lexer lowercases a reply, and replaces each marker, whole label and echo of the item with one
 * private-use character. The grammar therefore never sees the digits and words inside a label or an
 * echo, and its patterns do not depend on the question.
 */
const MARKER_BASE = 0xe000;
const LABEL_BASE = 0xe800;
export const MARKER = '[\ue000-\ue7ff]';
export const LABEL = '[\ue800-\uefff]';
export const OPTION = '[\ue000-\uefff]';
export const ECHO = '\uf000';

export const getOptionIndex = (symbol: string): number => symbol.charCodeAt(0) % 0x800;
export const isMarkerSymbol = (symbol: string): boolean => symbol.charCodeAt(0) < LABEL_BASE;
const toMarkerSymbol = (index: number): string => String.fromCharCode(MARKER_BASE + index);
const toLabelSymbol = (index: number): string => String.fromCharCode(LABEL_BASE + index);

/** A word character. Scripts that have no spaces between words have no word boundaries either. */
const WORD = "(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}])[\\p{L}\\p{M}\\d']";
const BOUNDARY = `(?:(?<!${WORD})|(?!${WORD}))(?!(?<=\\d)[.,]\\d)(?<!\\d[.,](?=\\d))`;
const NUMBER_OR_LETTER = new RegExp(
  `(?<!${WORD})(?:[-+]?\\d+(?:[.,]\\d+)*|[a-zA-Z](?!${WORD}))`,
  'gu',
);
const SINGLE_TOKEN = /^(?:[-+]?[\d.]+|[a-z])$/;
const MAX_PHRASE_LENGTH = 2000;

/** Drops commas, hyphens and whitespace, which models add and omit inside a phrase. */
export const toPhraseKey = (text: string): string =>
  text.toLowerCase().replace(/[\s,]|(?<=[a-z])-(?=[a-z])|[.?!:]{1,3}$/g, '');

/** Returns the source of a pattern that matches the longest of `phrases`. */
function toAlternation(phrases: string[]): string {
  const sources = phrases
    .filter((phrase) => toPhraseKey(phrase) && phrase.length <= MAX_PHRASE_LENGTH)
    .sort((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[.?!:]{1,3}$/, '').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return `(?:${sources.join('|').replace(/[\s,]+|(?<=[a-z])-(?=[a-z])/g, ',?[\\s-]?') || '(?!)'})`;
}

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten'.split(' ');
/** A number word is a marker only where it ends a statement: "Two.", "a two on that one". */
const NUMBER_WORD = new RegExp(
  `(?<=^|[:.!?] |\\b(?:a|say|is|option) )(?:${NUMBER_WORDS.join('|')})(?=$|[.,!]| (?:on|out of|-) )`,
  'gim',
);

/** Rewrites of a label that preserve its meaning: a pattern and its replacements. They compose. */
const LABEL_REWRITES: [RegExp, ...string[]][] = [
  [/(\d) (?:to|or) (\d)/, '$1-$2', '$1 to $2'],
  [/(\d) or more\b/, '$1+'],
  [/ a (day|week|month|year)\b/, ' per $1', '/$1'],
  [/\bnearly\b/, 'almost'],
  [/\balmost\b/, 'nearly'],
  [/\bhalf the\b/, 'half of the'],
  [/^more than (half.*) days/, 'over $1 days', 'more than $1 time'],
  [/^(?:strong|complete|total)ly\b/, 'strongly', 'completely', 'totally', 'fully'],
  [/^strongly\b/, 'strong', 'very strongly', 'wholeheartedly'],
  [/^very\b/, 'very very'],
  [/^neither (\w+) nor (\w+)$/, 'neither $2 nor $1', 'neither $1 or $2'],
  [/^not at all$/, 'none at all'],
  [/^yes$/, 'yeah', 'yep', 'yup'],
  [/^no$/, 'nope', 'nah'],
];
/** Short forms are common words too, so they count only as a whole statement. */
const SHORT_FORMS: typeof LABEL_REWRITES = [
  [/^neither \w+ nor \w+$|^neutral$/, 'neither', 'neutral'],
  [/^(\D+) or ((?:almost|nearly) \1)$/, '$1', '$2'],
  [/^not at all$/, 'never'],
  [/^nearly (every day)$/, '$1'],
];
const STATEMENT_START = /(?:^|\n|[:=(-] ?|\d[.)] |\b(?:say|i'm|i am|probably|honestly,) )$/i;
const STATEMENT_END = /^(?:$|[.!)\n]|,(?! i (?!think|guess))| [-(]| on th| here)/i;
/** The noun that an amount counts, as in "3 or 4 beers". A unit of time makes it another quantity. */
const UNIT = new RegExp(
  `(?<=^(?:about |[a-z]{2,10}ly )?${LABEL}) (?!(?:time|hour|day|night|week|month|year)s)[a-z]+s(?: of [a-z]+)?(?=[.,!]|$)`,
  'i',
);

const isStatement = (text: string, offset: number, length: number): boolean =>
  STATEMENT_START.test(text.slice(Math.max(0, offset - 12), offset)) &&
  STATEMENT_END.test(text.slice(offset + length, offset + length + 12));

function applyRewrites(labels: string[], rewrites: typeof LABEL_REWRITES): string[] {
  for (const [pattern, ...targets] of rewrites) {
    const rewrite = (label: string): string[] => targets.map((to) => label.replace(pattern, to));
    labels = [...new Set([...labels, ...labels.flatMap(rewrite)])];
  }
  return labels;
}

function getLabelSpellings(label: string, itemText: string): string[] {
  const unit = /\d(?: or more)?$/.test(label) && /\bhow many (\p{L}+)/iu.exec(itemText)?.[1];
  return applyRewrites(unit ? [label, `${label} ${unit}`] : [label], LABEL_REWRITES).flatMap(
    (spelling) => [spelling, spelling.replace(/\d+/g, (digits) => NUMBER_WORDS[+digits] ?? digits)],
  );
}

export class Lexer {
  /** Normalized and lowercase. */
  readonly labels: string[];
  /** The labels contain numbers, so a number in a reply may be an amount instead of a marker. */
  readonly hasAmounts: boolean;
  readonly markers: Map<string, number>;
  private readonly symbolByPhrase = new Map<string, string>();
  private readonly shortForms = new Set<string>();
  private readonly echoPattern: RegExp;
  private readonly labelPattern: RegExp;
  private readonly scalePattern: RegExp;

  constructor({ text, options }: Question) {
    this.labels = options.map(({ label }) => normalizeText(label).toLowerCase());
    this.markers = new Map(options.map(({ marker }, index) => [marker.toLowerCase(), index]));
    this.hasAmounts = this.labels.some((label, index) =>
      label.match(/-?\d+/g)?.some((number) => this.markers.get(number) !== index),
    );
    const spellings = this.labels.flatMap((label, index) => {
      const fullForms = getLabelSpellings(label, text);
      const forms = applyRewrites(fullForms, SHORT_FORMS);
      return forms.map((form) => ({ form, index, isShort: !fullForms.includes(form) }));
    });
    for (const [key, group] of Map.groupBy(spellings, ({ form }) => toPhraseKey(form))) {
      // An exact label overrides another label's spelling. A shared spelling selects no option.
      const exact = group.filter(({ form, index }) => form === this.labels[index]);
      const [owner, other] = new Set((exact.length > 0 ? exact : group).map(({ index }) => index));
      this.symbolByPhrase.set(key, other === undefined ? toLabelSymbol(owner!) : ECHO);
      if (group.every(({ isShort }) => isShort)) this.shortForms.add(key);
    }
    // The prompt asks for a marker, so a marker takes precedence over an identical label.
    const labels = spellings
      .map(({ form }) => form)
      .filter((label) => !(SINGLE_TOKEN.test(label) && this.markers.has(label)));
    this.labelPattern = new RegExp(BOUNDARY + toAlternation(labels) + BOUNDARY, 'giu');
    // "Feeling nervous" is an echo of "Feeling nervous, anxious or on edge".
    const item = normalizeText(text).toLowerCase();
    const start = /^\S+ [^,]+?(?=,| or )/.exec(item)?.[0] ?? '';
    const echoes = applyRewrites([item, start], [[/^feeling\b/, 'feel', 'felt']]).filter(
      (echo) => !this.labels.some((label) => label.includes(echo)),
    );
    // Each item compiles its own pattern, so it avoids the Unicode classes, which compile slowly.
    this.echoPattern = new RegExp(`(?<!\\w)${toAlternation(echoes)}(?!\\w)`, 'gi');
    this.scalePattern = createScalePattern(options.map(({ marker }) => Number(marker)));
  }

  toSymbols(normalized: string): string {
    return normalized
      .replace(this.echoPattern, ECHO)
      .replace(this.labelPattern, (phrase: string, offset: number, text: string) => {
        const key = toPhraseKey(phrase);
        const isWord = this.shortForms.has(key) && !isStatement(text, offset, phrase.length);
        return isWord ? phrase : (this.symbolByPhrase.get(key) ?? phrase);
      })
      .replace(UNIT, (unit) => (this.hasAmounts ? '' : unit))
      .replace(NUMBER_WORD, (word) =>
        this.hasAmounts ? word : String(NUMBER_WORDS.indexOf(word.toLowerCase())),
      )
      .replace(NUMBER_OR_LETTER, (token: string, offset: number, text: string) => {
        const key = token.toLowerCase();
        const index =
          this.markers.get(key) ?? this.markers.get(key.replace(',', '.').replace(/^\+|\.0$/g, ''));
        return index === undefined || this.isAmbiguous(token, offset, text)
          ? token
          : toMarkerSymbol(index);
      })
      .toLowerCase()
      .replace(this.scalePattern, (scale) => (/^(?: out|\/)/.test(scale) ? '' : `${ECHO}scale`));
  }

  /** "- 2" may be a bullet or a minus sign, and a letter may be a word. */
  private isAmbiguous(token: string, offset: number, text: string): boolean {
    if (/\d/.test(token)) return text.endsWith('- ', offset) && this.markers.has(`-${token}`);
    const after = text.slice(offset + 1, offset + 11);
    if (/[a-z]/.test(token)) return !after.startsWith(')') && !/^(?:answer: )?.\.?$/i.test(text);
    const isWord =
      /[AI]/.test(token) && /^ (?!(?:or|and|because|is)\b)[\p{L}\d\p{Co}]/u.test(after);
    return isWord && !text.endsWith('ption ', offset);
  }
}

/** Matches descriptions of the scale: a list of its options, its range, or "out of" its maximum. */
function createScalePattern(values: number[]): RegExp {
  const gap = '[^\\p{L}\\p{N}\\p{Co}]{0,8}';
  const listOptions = (format: (index: number) => string): string =>
    values.map((_, index) => format(index)).join(`${gap}(?:(?:or|and) )?`);
  const patterns = [listOptions((index) => toMarkerSymbol(index) + gap + toLabelSymbol(index))];
  if (values.length > 2) {
    const [min, max] = [Math.min(...values), Math.max(...values)].map((value, side) =>
      toMarkerSymbol(Number.isNaN(value) ? side * (values.length - 1) : values.indexOf(value)),
    );
    const gloss = `(?: \\([^()\\n]{1,40}\\)| = ${LABEL})`;
    patterns.push(
      listOptions(toLabelSymbol),
      `${min}${gloss}? ?(?:to|-) ?${max}(?:${gloss}|(?![ (=-]{0,3}${LABEL}))`,
      `${min}(?: =| is| means| being) [^.\\n]{1,40}?(?:,| and) ${max}(?: =| is| means| being) ${LABEL}?`,
      ` out of ${max}`,
      // On a short scale, "2/3" may mean "2 or 3", unless it is called a score or has a label.
      values.length > 4
        ? `/${max}`
        : `/${max}(?:(?<=\\b(?:score|rating|rate)\\b[^.\\n]{0,20}..)|(?=[ (:-]{1,3}${LABEL}))`,
    );
  }
  return new RegExp(patterns.join('|'), 'gu');
}
