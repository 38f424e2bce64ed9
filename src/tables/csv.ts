import Papa from 'papaparse';
import { formatCount } from '../input/format-count.ts';
import { InputError } from '../input/problem.ts';
import { readGrid } from './grid.ts';
import { HEADER_SEARCH_ROWS, isFilled, type GridRow } from './header.ts';
import type { TableOptions } from './table-builder.ts';
import { TABLE_LIMITS, type Table } from './table.ts';
import { normalizeLineEnds, splitAtLineEnds, toUtf8 } from './text.ts';

const DELIMITERS = [',', '\t', ';', '|'];
/** Excel's way to declare the delimiter on the first line. */
const DELIMITER_LINE = /^\uFEFF?"?sep=([\t -~])"?[,;\t]*[\r\n]/i;
const SAMPLE_BYTES = 256 * 1024;
const CHUNK_BYTES = 16 * 1024;
const PADDED_QUOTE = /^[ \uFEFF]+"/;
const UNCLOSED_QUOTE =
  'A cell in this row opens a double quote and does not end with one. Put the whole cell in double quotes, and write each quote inside it twice ("").';

interface ParsedChunk {
  /** The complete rows before any quote error, each with the offset after its line end. */
  rows: { cells: string[]; end: number }[];
  hasError: boolean;
}

export function readCsv(content: Uint8Array, path: string, options: TableOptions): Table {
  const bytes = toUtf8(content, path);
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0)) {
    const message =
      'The file holds NUL bytes, so it is not a table in UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.';
    throw new InputError(message, { file: path });
  }
  const declared = DELIMITER_LINE.exec(sample.toString('utf8', 0, 100))?.[1];
  const delimiter = declared ?? detectDelimiter(sample, path);
  const rows = parseRows(bytes, delimiter, path);
  if (declared) rows.next();
  return readGrid(rows, path, options, delimiter === ';');
}

/** Parses a chunk at a time, so that only the distinct cells stay in memory. */
function* parseRows(bytes: Buffer, delimiter: string, file: string): Generator<GridRow> {
  const parseChunk = createChunkParser(delimiter);
  let line = 1;
  const createLimitError = (limit: number, unit: string): InputError =>
    new InputError(`This row is over the limit of ${formatCount(limit)} ${unit}.`, { file, line });
  const { csvRowBytes, columns } = TABLE_LIMITS;
  // The start of a row whose quoted cell continues in the next chunk.
  let remainder = '';
  let offset = 0;
  for (const chunk of splitAtLineEnds(bytes, CHUNK_BYTES)) {
    if (chunk.length > csvRowBytes + CHUNK_BYTES) throw createLimitError(csvRowBytes, 'bytes');
    offset += chunk.length;
    const isLast = offset === bytes.length;
    let text = remainder + normalizeLineEnds(chunk.toString()) + (isLast ? '\n' : '');
    let parsed = parseChunk(text);
    if (parsed.hasError || (text.includes('"') && parsed.rows.some(hasPaddedQuote))) {
      text = normalizeQuotes(text, delimiter);
      parsed = parseChunk(text);
    }
    let cursor = 0;
    for (const { cells, end } of parsed.rows) {
      if (cells.length > columns) throw createLimitError(columns, 'columns');
      yield { cells, line };
      for (; cursor < end; line++) cursor = text.indexOf('\n', cursor) + 1;
    }
    remainder = text.slice(cursor);
    if (parsed.hasError || remainder.length > (isLast ? 0 : csvRowBytes)) {
      throw new InputError(UNCLOSED_QUOTE, { file, line });
    }
  }
}

/** One parser serves every chunk: a callback per chunk kept old rows alive, at 40% more memory. */
function createChunkParser(delimiter: string): (text: string) => ParsedChunk {
  let parsed: ParsedChunk;
  const parser = new Papa.Parser({
    delimiter,
    newline: '\n',
    fastMode: false,
    step({ data, errors, meta }: Papa.ParseStepResult<string[][]>) {
      parsed.hasError ||= errors.length > 0;
      if (!parsed.hasError) parsed.rows.push({ cells: data[0]!, end: meta.cursor });
    },
  });
  return (text) => {
    parsed = { rows: [], hasError: false };
    const { errors } = parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
    parsed.hasError ||= errors.length > 0;
    return parsed;
  };
}

function hasPaddedQuote({ cells }: { cells: string[] }): boolean {
  for (const text of cells) {
    const first = text === '' ? 0 : text.charCodeAt(0);
    if ((first === 0x20 || first === 0xfeff) && PADDED_QUOTE.test(text)) return true;
  }
  return false;
}

/**
 * Papa Parse misreads two common forms outside RFC 4180, which this rewrites: a space or a byte
 * order mark before an opening quote, and an unquoted cell that starts with a quotation (`"No" she
 * said`). uDSV is no alternative: it reports neither ragged rows nor quote errors.
 */
function normalizeQuotes(text: string, delimiter: string): string {
  const end = `\\x${delimiter.charCodeAt(0).toString(16).padStart(2, '0')}\\n`;
  const quoted = `([^"]*(?:""[^"]*)*") *(?=[${end}])`;
  const quotation = `((?:[^"${end}]|"")*"(?!")[^${end}]*)`;
  const pattern = new RegExp(`(?<![^${end}])(\uFEFF?) *"(?:${quoted}|${quotation}|[^]*)`, 'g');
  return text.replace(pattern, (match, mark: string, content?: string, unquoted?: string) => {
    if (content !== undefined) return `"${mark}${content}`;
    return unquoted === undefined ? match.trimStart() : `"""${unquoted.replaceAll('"', '""')}"`;
  });
}

/** The delimiter that gives the most rows the same number of cells. */
function detectDelimiter(sample: Buffer, path: string): string {
  const candidates = DELIMITERS.map((delimiter) => {
    const widths = getRowWidths(parseRows(sample, delimiter, path)).sort((a, b) => a - b);
    const width = widths[widths.length >> 1] ?? 1;
    const votes = widths.reduce((sum, other) => sum + (other === width ? 1 : -1), 0);
    return { delimiter, width, votes: width > 1 ? votes : -HEADER_SEARCH_ROWS };
  });
  return candidates.sort((a, b) => b.votes - a.votes || b.width - a.width)[0]!.delimiter;
}

function getRowWidths(rows: Iterable<GridRow>): number[] {
  const widths: number[] = [];
  try {
    for (const { cells } of rows) {
      if (cells.some(isFilled) && widths.push(cells.length) === HEADER_SEARCH_ROWS) break;
    }
  } catch (error) {
    // A wrong delimiter causes quote errors. With the right one, the full parse reports them.
    if (!(error instanceof InputError)) throw error;
  }
  return widths;
}
