import {
  isNode,
  isPair,
  isScalar,
  Lexer,
  parseDocument,
  visit,
  type Document,
  type Node,
  type Scalar,
} from 'yaml';
import { formatCount } from './format-count.ts';
import { LIMITS } from './limits.ts';
import { InputError, getSourceLocation, type SourceFile, type Span } from './problem.ts';

/** Parses `span` of `file`, within LIMITS. Throws an InputError with the location. */
export function parseYaml(file: SourceFile, span: Span): Document {
  const fail = (message: string, [start, end]: readonly number[]): never => {
    const location = getSourceLocation(file, {
      start: span.start + start!,
      end: span.start + end!,
    });
    throw new InputError(message, location);
  };
  const text = normalizeWhitespace(file.text.slice(span.start, span.end));
  if (hasTooManyTokens(text)) {
    const limit = formatCount(LIMITS.yamlTokens);
    fail(
      `The YAML has more than ${limit} keys, values and marks. Put long lists in a table.`,
      [0, 0],
    );
  }
  // The library's own search for repeated keys takes quadratic time.
  const document = parseDocument(text, {
    prettyErrors: false,
    logLevel: 'error',
    uniqueKeys: false,
  });
  const [error] = document.errors;
  if (error)
    fail(`This is not valid YAML. ${error.message}.${SYNTAX_HINTS[error.code] ?? ''}`, error.pos);

  const checkDepth = (node: Node, ancestors: readonly unknown[]): void => {
    if (ancestors.filter(isNode).length < LIMITS.nesting) return;
    fail(`The YAML is nested more than ${LIMITS.nesting} deep.`, node.range!);
  };
  visit(document, {
    Alias(_key, node, ancestors) {
      if (!ancestors.some((outer) => isNode(outer) && outer.anchor === node.source)) return;
      fail('This alias stands inside the value that it names.', node.range!);
    },
    Seq: (_key, node, ancestors) => checkDepth(node, ancestors),
    Map(_key, node, ancestors) {
      checkDepth(node, ancestors);
      const seen = new Set<string>();
      for (const key of node.items.map(({ key }) => key).filter(isScalar)) {
        const name = String(key.value);
        if (seen.has(name))
          fail(`The key "${name}" is given twice. Keys must be unique.`, key.range!);
        seen.add(name);
      }
    },
  });
  const truncation = findTruncation(document, text);
  if (truncation) fail(truncation.message, truncation.range);
  return document;
}

function hasTooManyTokens(text: string): boolean {
  if (text.length < LIMITS.yamlTokens / 2) return false;
  const tokens = new Lexer().lex(text);
  for (let count = 0; count <= LIMITS.yamlTokens; count++) if (tokens.next().done) return false;
  return true;
}

/** Replaces lone CRs and the no-break spaces of pasted text. Offsets are preserved. */
function normalizeWhitespace(text: string): string {
  return text
    .replace(/\r(?!\n)/g, '\n')
    .replace(/(?:^|[:,{[-])[ \u00a0]+/gm, (gap) => gap.replaceAll('\u00a0', ' '));
}

const QUOTE_HINT = ' Put text that contains ": " in quotes.';
const SYNTAX_HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_HINT,
  TAB_AS_INDENT: ' Indent with spaces.',
  RESOURCE_EXHAUSTION: ` The limit on nesting is ${LIMITS.nesting}.`,
};

type Range = readonly [start: number, end: number];

interface Truncation {
  message: string;
  range: Range;
}

/** The first position where valid YAML would silently truncate text that was meant as one value. */
function findTruncation(document: Document, text: string): Truncation | undefined {
  let truncation: Truncation | undefined;
  visit(document, {
    Scalar: (_key, node) => void (truncation ??= findHashTruncation(node, text)),
    Collection(_key, { flow, items }) {
      if (flow) truncation ??= findCommaTruncation(items, text);
    },
  });
  return truncation;
}

/** "Is work your #1 priority?" A comment has a space after its mark, or follows a single word. */
function findHashTruncation({ type, value, range }: Scalar, text: string): Truncation | undefined {
  if (type !== 'PLAIN' || typeof value !== 'string' || !range) return undefined;
  const after = text.slice(range[1], range[1] + 3);
  if (!(value.includes(' ') ? /^ #[^\s#]/ : /^ #\d/).test(after)) return undefined;
  const message = `YAML would drop all from this "#" on. Put the text in quotes or, for a comment, a space after the "#".`;
  return { message, range: [range[1] + 1, range[1] + 2] };
}

/** "{ income: 45,000 }" or "[45,000, 60,000]", but not "[100,200,300]" or "{ 0: Never,1,2 }". */
function findCommaTruncation(items: unknown[], text: string): Truncation | undefined {
  const entries = items.map((item) => {
    const [first, last] = isPair(item) ? [item.key, item.value ?? item.key] : [item, item];
    const isBare = !isPair(item) || item.value === null;
    const range = isScalar(first) && isScalar(last) && first.range && last.range;
    return range ? { start: first.range![0], end: last.range![1], isBare } : undefined;
  });
  const separators = entries.map((entry, index) => {
    const before = entries[index - 1];
    return before && entry ? text.slice(before.end, entry.start) : undefined;
  });
  const sources = entries.map((entry) => (entry ? text.slice(entry.start, entry.end) : ''));
  const isThousands = (index: number): boolean =>
    /(?<!\d)\d{1,3}$/.test(sources[index - 1]!) && /^\d{3}(?!\d)/.test(sources[index]!);
  // "1,2,3" is no number, so bare commas separate this list's values.
  const isTight = separators.some(
    (separator, index) =>
      separator === ',' && separators[index - 1] === ',' && !isThousands(index - 1),
  );
  const isSpaced =
    !isTight && separators.some((separator) => separator !== undefined && separator !== ',');
  for (const [index, entry] of entries.entries()) {
    if (separators[index] !== ',' || !entry!.isBare) continue;
    const before = entries[index - 1]!;
    const excerpt = text.slice(before.end - 1, entry!.start + 1);
    // A zero leads the 000 of 45,000, but also each code of a list such as 01,02 or 10001,02139.
    const isPadded = /^0\d/.test(sources[index]!) && !/^0\d|^\d{4}/.test(sources[0]!);
    if (!/^\d,\d/.test(excerpt) || (before.isBare && !isSpaced && !isPadded)) continue;
    const message = `Inside brackets, this comma would split a number in two. Put the value in quotes or, between two values, a space after the comma.`;
    return { message, range: [before.end, entry!.start] };
  }
  return undefined;
}
