const REASONING = '(?:think|thinking|thought|reasoning|reflection|scratchpad|analysis)';
const REASONING_TAG = new RegExp(
  `<(/?)(?:\\w{1,10}:)?${REASONING}>|\\[(/?)${REASONING}\\]|◁(/?)${REASONING}▷`,
  'gi',
);
const CHANNEL = '<|channel|>';
const FINAL_CHANNEL = '<|channel|>final<|message|>';
// A server that strips these special tokens leaves the channels' names, run into the text.
const BARE_CHANNEL = /^\s*(?:analysis|commentary)(?![a-z:])|assistant(?:analysis|commentary|final)/;
const BARE_FINAL_CHANNEL = /assistant ?final/;

/** Removes inline reasoning. An unclosed reasoning block extends to the end of `text`. */
export function stripReasoning(text: string): string {
  if (text.includes(CHANNEL)) return getTextAfterLast(FINAL_CHANNEL, text);
  if (BARE_CHANNEL.test(text)) return getTextAfterLast(BARE_FINAL_CHANNEL, text);
  let kept = '';
  let from = 0;
  let depth = 0;
  for (const tag of text.matchAll(REASONING_TAG)) {
    const closes = tag[0].includes('/');
    // Some chat templates open the block in the prompt, so that only its end is in the reply.
    if (depth === 0) kept = closes ? '' : `${kept}${text.slice(from, tag.index)}\n`;
    depth = closes ? Math.max(0, depth - 1) : depth + 1;
    from = tag.index + tag[0].length;
  }
  return depth > 0 ? kept : kept + text.slice(from);
}

function getTextAfterLast(separator: string | RegExp, text: string): string {
  return text.split(separator).slice(1).at(-1) ?? '';
}

/** Words that select among labels such as "Agree" and "Strongly agree". */
export const DEGREE =
  '(?:very )?(?:(?:strong|complete|total|ful|entire|wholehearted|vehement|extreme|slight|moderate|most|part|partial)ly|somewhat|a little|very(?: much)?|100%)';

const REWRITES: [RegExp, string][] = [
  [/\r\n?|\\n|<br ?\/?>|<\/(?:p|li|tr)>/gi, '\n'],
  // The lexer uses private-use characters as its symbols.
  [/[\p{Cf}\p{Co}]|\ufe0f|\u20e3/gu, ''],
  [/(?:[^\S\n]|\p{Extended_Pictographic}|\p{Emoji_Modifier})+/gu, ' '],
  [/[‐‑‒–−]/g, '-'],
  [/ ?— ?/g, ' - '],
  [/[‘’ʼ]/g, "'"],
  [/[、،]/g, ', '],
  [/[。।]/g, '. '],
  [/ ?(?:[-=]>|[→⇒]) ?/g, ': '],
  // An element's name is the key of its content: "<answer>2</answer>", "<mood>2</mood>".
  [
    /<(?!(?:strong|span|code|div|output|result)>)([a-z_]{3,20})>(?=\s{0,8}\d)|<((?:final_)?answer)>/gi,
    '$1$2: ',
  ],
  [/<\|\w{1,30}\|>|<\/?[a-z_]{1,20}>|^ ?```[a-z]{0,20} ?$|~~[^~\n]{1,200}~~/gim, ''],
  [/(?<=\p{L})_(?=\p{L})/gu, ' '],
  [/\\(?:text|textbf|mathbf)\{([^{}\n]{1,100})\}/g, '$1'],
  [/\$?\\boxed\{([^{}\n]{1,100})\}\$?/g, '$1'],
  // A state tag, such as "[Trust: 1]", is not part of the utterance.
  [/\[(?!(?:my |final )?(?:answer|response|rating|score):)[a-z ]{1,30}[:=][^[\]\n]{1,60}\]/gi, ''],
  // A stage direction, as in "*sighs* 2 *looks away*", is a separate sentence.
  [new RegExp(`^\\*([^*\\n]{3,200})(?<!\\*\\w+ly|${DEGREE}|not|:)\\*(?= \\S)`, 'gim'), '$1.'],
  [/ \*([a-z]{2,20}(?:s|ing)\b[^*\n]{0,200})\*$/gm, '. $1'],
  [/[*`"“”„«»「」]|(?<![\p{L}\p{N}])[_']|[_'](?![\p{L}\p{N}])|\\[()[\]]|\\(?=\.)/gu, ''],
  // A free-standing symbol that is not an operator between two options acts as punctuation.
  [/ [\p{S}%-] ?$|(?: ?(?![\0-\x7f≤≥≈])\p{S}| #)(?= |$)/gmu, '.'],
  [/ {2,}/g, ' '],
  [/^ ?(?:(?:#{1,6}|>|•) )?| $| (?=[.,](?!\d))/gm, ''],
  // Scales use both word orders, and so do replies.
  [
    new RegExp(
      `\\b(?<!ly |nor )((?:dis)?agree)[ ,.:(-]{1,3}(${DEGREE})(?:\\)|(?=[.,!;]|$| [-(]| with))`,
      'gim',
    ),
    '$2 $1',
  ],
];

/** Removes markup, and gives each digit, dash and space one spelling. Preserves letter case. */
export function normalizeText(text: string): string {
  const digits = text.normalize('NFKC').replace(/[^\P{Nd}0-9]/gu, toAsciiDigit);
  return REWRITES.reduce((result, [pattern, to]) => result.replace(pattern, to), digits).trim();
}

/** Unicode encodes each script's digits in consecutive runs from 0 to 9. */
function toAsciiDigit(digit: string): string {
  const code = digit.codePointAt(0)!;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}
