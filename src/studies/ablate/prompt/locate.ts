import type { Span } from '../../../input/problem.ts';
import type { Segment } from './segments.ts';

/**
 * Where a stored segment is in its file's current `text`: the occurrence nearest to where it was.
 * Undefined if it has been edited or removed.
 */
export function locateSegment(text: string, segment: Segment): Span | undefined {
  // A stored linked file has spaces in place of the code between its string literals.
  const pattern = (segment.source ?? segment.text)
    .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
    .replace(/\r?\n/g, '\\r?\\n')
    .replaceAll(' ', '.');
  const getDistance = ({ index }: RegExpExecArray): number => Math.abs(index - segment.start);
  const [nearest] = [...text.matchAll(new RegExp(pattern, 'g'))].sort(
    (a, b) => getDistance(a) - getDistance(b),
  );
  return nearest && { start: nearest.index, end: nearest.index + nearest[0].length };
}
