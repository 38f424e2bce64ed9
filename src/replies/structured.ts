import { jsonrepair } from 'jsonrepair';

const ITEM_KEY =
  /^(?:#|(?:item|question|statement|q|id|index|n|no\.?|number)(?:[ _]?(?:number|no|id|index|text|#))?)$/i;
const ANSWER_KEY =
  /^(?:final|my|your|selected|chosen)?[ _]?(?:answer|response|rating|score|value|choice|option(?!s)|label|letter|result)s?(?:[ _]?(?:text|label|number|value)| ?\(.{1,20}\))?$/i;
export const UTTERANCE_KEY =
  /^(?:utterance|reply|text|message|content|speech|says?|dialogue|output)$/i;
const NUMBERED_KEY = /^(?:item|question|answer|q)?[ _]?(\d+)$/i;
const COMMENT_KEY = /reason|expla|rationale|justif|thought|comment|note|confiden|total|options/i;
const MAX_DEPTH = 4;
/** jsonrepair takes quadratic time on some inputs. */
const MAX_REPAIR_LENGTH = 5000;

const JSON_START = /(?<=^|[\n:`]|json)[ \t]{0,8}[[{]/;
const YAML_ITEM = /^- (?:item|question|id): (\d{1,4})\r?\n/gim;
const CSV_BLOCK = /^"?(?:item|question)"?,.*(?:\r?\n.*)*/im;
const TABLE = /(?:^ {0,3}\|.*(?:\r?\n|$))+/gm;
const CHECK_MARK = /^(?:\[?x\]?|[✓✔✅☑☒●])\ufe0f?$/iu;
const UNCHECKED_LINE = /^(?:[-*] )?(?:\[ \]|\( \)|☐).*\n?/gm;
const CHECKED_BOX = /^(?:[-*] )?(?:\[[x✓]\]|\(x\)|[☑☒]) ?/gim;

/** Rewrites JSON, YAML lists, CSV, Markdown tables and checkboxes as lines of `item. answer`. */
export function flattenStructuredText(text: string): string {
  const lines = flattenJson(text)
    .replace(YAML_ITEM, '$1. ')
    .replace(CSV_BLOCK, (csv) => csv.replace(/^(?=.*,)|,/gm, '|'))
    .replace(TABLE, (table) => `${flattenTable(table).join('\n')}\n`);
  return lines.search(UNCHECKED_LINE) < 0
    ? lines
    : lines.replace(UNCHECKED_LINE, '').replace(CHECKED_BOX, '');
}

/**
 * The JSON in `text`, fenced or not, and its offsets. Undefined if there is none. `value` is
 * undefined if a key is repeated: JSON.parse keeps the last, which would hide a contradiction.
 */
export function parseEmbeddedJson(
  text: string,
): { value: unknown; start: number; end: number } | undefined {
  const start = text.search(JSON_START);
  const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1;
  if (start < 0 || end <= start) return undefined;
  const source = text.slice(start, end);
  try {
    // Repair accepts Python literals, but would also make an array of prose in brackets.
    const canRepair = /^[\s[]*\{/.test(source) && source.length <= MAX_REPAIR_LENGTH;
    const json = canRepair ? jsonrepair(source) : source;
    const value: unknown = JSON.parse(json);
    const hasRepeatedKey = countKeys(json) !== countKeys(JSON.stringify(value));
    return { value: hasRepeatedKey ? undefined : value, start, end };
  } catch {
    return undefined;
  }
}

function flattenJson(text: string): string {
  const json = parseEmbeddedJson(text);
  if (!json) return text;
  const { value, start, end } = json;
  if (value === undefined) return '';
  return `${text.slice(0, start)}\n${flattenValue(value, 0).join('\n')}\n\n${text.slice(end)}`;
}

function countKeys(json: string): number {
  return json.match(/"\s{0,8}:/g)?.length ?? 0;
}

function flattenValue(value: unknown, depth: number): string[] {
  if (value === null || depth > MAX_DEPTH) return ['null'];
  if (typeof value !== 'object') return [typeof value === 'string' ? value : JSON.stringify(value)];
  if (Array.isArray(value)) return value.flatMap((element) => flattenValue(element, depth + 1));
  return flattenRecord(Object.entries(value), depth);
}

/** Flattens an object or a table row. Beside an answer or an utterance, other fields are state. */
function flattenRecord(record: [string, unknown][], depth: number): string[] {
  if (record.some(([key, value]) => key === 'error' && value)) return [];
  const toText = (value: unknown): string => flattenValue(value, depth + 1).join('\n');
  const getValues = (pattern: RegExp): string[] =>
    record.filter(([key]) => pattern.test(key)).map(([, value]) => toText(value));
  const answers = [ANSWER_KEY, UTTERANCE_KEY].map(getValues).find((values) => values.length > 0);
  if (!answers) {
    return record
      .filter(([key]) => key.includes(' ') || !COMMENT_KEY.test(key))
      .map(([key, value]) => formatHeading(key) + toText(value));
  }
  return [getValues(ITEM_KEY).map(formatHeading).join('') + answers.join('\n')];
}

function formatHeading(item: string): string {
  const number = NUMBERED_KEY.exec(item)?.[1];
  return number ? `Item ${number}: ` : `${item}: `;
}

function flattenTable(table: string): string[] {
  const [header = [], ...rows] = table
    .trim()
    .split('\n')
    .filter((line) => /[^\s|:-]/.test(line))
    .map((line) =>
      line
        .trim()
        .replace(/^\||\|$/g, '')
        .split('|'),
    )
    .map((cells) => cells.map((cell) => cell.replace(/[*"]/g, '').trim()));
  const pairWithHeader = (row: string[]): [string, string][] =>
    row.map((cell, column) => [header[column] ?? '', cell]);
  if (
    header.some((cell) => ANSWER_KEY.test(cell)) &&
    !rows.some(([cell]) => ITEM_KEY.test(cell!) && !/\d/.test(cell!))
  ) {
    return rows.flatMap((row) => flattenRecord(pairWithHeader(row), 0));
  }
  const transposed = rows.find(([cell]) => ANSWER_KEY.test(cell!));
  if (transposed && header.length > 2) return flattenRecord(pairWithHeader(transposed).slice(1), 0);
  // In a grid, the header of the marked column is the answer.
  const isGrid = rows.some((row) => row.some((cell) => CHECK_MARK.test(cell)));
  return (isGrid ? rows : [header, ...rows]).map((row) => {
    const cells = row.map((cell, column) => (CHECK_MARK.test(cell) ? header[column] : cell));
    return formatHeading(cells[0] ?? '') + cells.slice(1).filter(Boolean).join(' | ');
  });
}
