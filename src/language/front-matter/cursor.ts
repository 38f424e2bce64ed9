import { isCollection, isMap, isPair, parseDocument, visit } from 'yaml';
import type { Span } from '../../input/problem.ts';

/** Stands where the cursor is, so that a key or value not yet typed has a node in the tree. */
const MARKER = '\ue000';

export interface YamlCursor {
  on: 'key' | 'value';
  /** The key or value under the cursor, without quotes. */
  word: string;
  span: Span;
  /** The keys that lead to it, leaving out list positions and, for a key, the key itself. */
  keys: string[];
  /** The keys of the map that it stands in. */
  siblings: string[];
}

/** Works on YAML that is half typed. Null in a comment. */
export function findYamlCursor(text: string, yaml: Span, offset: number): YamlCursor | null {
  const before = text.slice(yaml.start, offset);
  const after = text.slice(offset, yaml.end);
  const lineBefore = before.slice(before.lastIndexOf('\n') + 1);
  const lineAfter = /^.*/.exec(after)![0];
  let found = findMarker(before + MARKER + after);
  // A word alone on its line is a key that lacks its colon.
  if (!found?.inFlow && /^\s*[\w ]*$/.test(lineBefore + lineAfter)) {
    found = findMarker(`${before}${MARKER}${lineAfter}:${after.slice(lineAfter.length)}`);
  }
  if (!found) return null;
  const start = Math.max(yaml.start + found.span.start, offset - lineBefore.length);
  const end = Math.min(yaml.start + found.span.end - MARKER.length, offset + lineAfter.length);
  const { on, keys, siblings } = found;
  return { on, keys, siblings, span: { start, end }, word: text.slice(start, end) };
}

function findMarker(yaml: string): (Omit<YamlCursor, 'word'> & { inFlow: boolean }) | undefined {
  let found: ReturnType<typeof findMarker>;
  visit(parseDocument(yaml, { prettyErrors: false }), {
    Scalar(role, node, ancestors) {
      if (!String(node.value).includes(MARKER)) return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const parent = ancestors.findLast(isCollection);
      const others = isMap(parent) ? parent.items.map(({ key }) => key) : [];
      const quote = node.type?.startsWith('QUOTE') ? 1 : 0;
      found = {
        on: role === 'key' ? 'key' : 'value',
        span: { start: node.range![0] + quote, end: node.range![1] - quote },
        keys: role === 'key' ? keys.slice(0, -1) : keys,
        siblings: others.map(String),
        inFlow: parent?.flow ?? false,
      };
      return visit.BREAK;
    },
  });
  return found;
}
