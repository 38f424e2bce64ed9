import { isUtf8 } from 'node:buffer';
import { decodeText } from '../input/files.ts';

/** Tables stay bytes: as one string, a large file would take twice its size again. */
export function toUtf8(bytes: Uint8Array, path: string): Buffer {
  return isUtf8(bytes)
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    : Buffer.from(decodeText(bytes, path));
}

/** Yields runs of whole lines, each extended to the first line end after `minBytes`. */
export function* splitAtLineEnds(bytes: Buffer, minBytes = 0): Generator<Buffer> {
  const lineEnd = (bytes.includes('\n') ? '\n' : '\r').charCodeAt(0);
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(lineEnd, start + minBytes) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}

export function normalizeLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** A typed value of a workbook or of JSON, as a CSV file would hold it. */
export function formatCell(value: unknown): string {
  if (typeof value === 'string') return normalizeLineEnds(value);
  // Excel shows 15 significant digits; the rest is floating-point error.
  if (typeof value === 'number')
    return String(Number.isInteger(value) ? value : +value.toPrecision(15));
  return value === null ? '' : JSON.stringify(value);
}
