import { InputError } from '../../input/problem.ts';
import { normalizeLevel } from '../../tables/levels.ts';
import { getCell, shortenText, type Column, type Table } from '../../tables/table.ts';
import { getOptionsError, MAX_OPTIONS, parseScore } from '../options.ts';
import type { Desirable, Option } from '../questionnaire.ts';
import { createReverseMarkTest } from '../reverse-marks.ts';
import {
  checkItemCount,
  findMatchingColumn,
  getOptionalCell,
  removeNonAnswers,
  type Draft,
  type DraftItem,
  type ImportNotes,
} from './draft.ts';
import { expandAnchors, OPTIONS_EXAMPLE, parseOptions } from './options-cell.ts';

const TEXT = [/^(item|question)?text$/, /^(question|statement|wording)s?$/, /^items?$/];
const OPTIONS = [/^(answer|response)?(options|choices)$/, /^(answers|responses)$/];
/** The other columns' names are left out, since cells and titles have those words too. */
export const PLAIN_TABLE_HINTS = [...TEXT, ...OPTIONS];

const mapWordsTo = <Value>(value: Value, words: string): [string, Value][] =>
  words.split(' ').map((word) => [word, value]);
const REVERSE = new Map([
  ...mapWordsTo(true, 'yes y true t 1 x r reverse reversed'),
  ...mapWordsTo(false, 'no n false f 0 -'),
]);
const KEY = new Map([
  ...mapWordsTo(true, '-1 - negative r reverse reversed'),
  ...mapWordsTo(false, '1 +1 + positive'),
]);
const DESIRABLE = new Map<string, Desirable>([
  ['lower', 'lower'],
  ['higher', 'higher'],
]);

/** One row for each item. */
export function readPlainTable(table: Table, notes: ImportNotes): Draft {
  const columns = {
    text: findMatchingColumn(table, ...TEXT),
    options: findMatchingColumn(table, ...OPTIONS),
    reverse: findMatchingColumn(table, /^(is)?revers|^rev$/),
    key: findMatchingColumn(table, /^key(ed|ing)?$/),
    scale: findMatchingColumn(table, /^(sub)?scale$/),
    stem: findMatchingColumn(table, /^(stem|instructions?)$/),
    desirable: findMatchingColumn(table, /^desirable$/),
  };
  const { text } = columns;
  if (!text || text.values.every((value) => parseScore(value) !== undefined)) {
    const found = table.columnNames.slice(0, 12).join(', ');
    const message = `The table needs a column "text" with each item's wording. It has: ${found}.`;
    throw new InputError(message, { file: table.path });
  }
  const byScore = columns.options
    ? []
    : table.columns.filter(({ name }) => parseScore(name) !== undefined);
  const used = [...Object.values(columns), ...byScore];
  for (const column of table.columns) {
    if (!used.includes(column)) notes.addOmission('a column that is not used', column.name);
  }

  checkItemCount(table.rowCount, table.path);
  const rows = [...Array(table.rowCount).keys()];
  const options = expandAnchors(
    rows.map((row) => readRowOptions(table, columns.options, byScore, row, notes)),
    notes,
  );
  const sharedOptions = getUniqueValue(options.filter((parsedOptions) => parsedOptions.length > 0));
  const sharedStem = getUniqueValue(columns.stem?.values.filter(Boolean) ?? []) ?? '';
  const isMarked = createReverseMarkTest(text.values);
  const items = rows.map((row): DraftItem => {
    if (!getCell(text, row)) throw table.errorAt(text, row, 'The item has no text.');
    const own = options[row]!.length > 0 ? options[row] : sharedOptions;
    const errorMessage = own
      ? getOptionsError(own)
      : `It needs a column "options" such as ${OPTIONS_EXAMPLE}.`;
    if (errorMessage)
      throw new InputError(`This item cannot be scored. ${errorMessage}`, table.getLocation(row));
    const wording = collapseWhitespace(getCell(text, row));
    const reverse =
      parseKeyword(table, columns.reverse, row, REVERSE) ??
      parseKeyword(table, columns.key, row, KEY);
    if (reverse === false && isMarked(wording)) {
      const message = 'The text marks the item as reversed, but its row says that it is not.';
      throw table.errorAt(text, row, `${message} Correct one of the two.`);
    }
    return {
      text: wording,
      stem: getOptionalCell(columns.stem, row) || sharedStem,
      options: own!,
      reverse,
      scale: getOptionalCell(columns.scale, row) || undefined,
      desirable: parseKeyword(table, columns.desirable, row, DESIRABLE),
    };
  });
  const mayBeItems = sharedOptions !== undefined && table.columns[0] === text;
  for (const wording of extractFootnoteItems(table, mayBeItems, notes)) {
    items.push({ text: wording, stem: sharedStem, options: sharedOptions! });
  }
  return { items };
}

/** What is written once, or always the same, holds for the rows that leave it empty. */
function getUniqueValue<Value>(values: Value[]): Value | undefined {
  return new Set(values.map((value) => JSON.stringify(value))).size === 1 ? values[0] : undefined;
}

function readRowOptions(
  table: Table,
  column: Column | undefined,
  byScore: Column[],
  row: number,
  notes: ImportNotes,
): Option[] {
  const parsedOptions = column
    ? parseOptions(getCell(column, row), (message) => {
        throw table.errorAt(column, row, message);
      })
    : byScore
        .map((score) => ({ value: parseScore(score.name)!, label: getCell(score, row) }))
        .filter(({ label }) => label);
  if (parsedOptions.length > MAX_OPTIONS) return parsedOptions;
  const answers = removeNonAnswers(parsedOptions, notes);
  // No options would mean that the item has the shared ones.
  return answers.length > 0 ? answers : parsedOptions;
}

/**
 * The reader classifies one-cell rows below an empty row as footnotes. Items that share their
 * options look the same.
 */
function extractFootnoteItems(table: Table, mayBeItems: boolean, notes: ImportNotes): string[] {
  const lastLine = table.getLocation(table.rowCount - 1).line!;
  const firstNote = table.footnotes.find(({ kind, line }) => kind === 'note' && line > lastLine);
  const endLine = mayBeItems ? (firstNote?.line ?? Infinity) : 0;
  const { items = [], omitted = [] } = Object.groupBy(table.footnotes, ({ line }) =>
    line > lastLine && line < endLine ? 'items' : 'omitted',
  );
  for (const { text } of items)
    notes.add('Taken as items, though below an empty row', shortenText(text));
  for (const { text } of omitted) {
    notes.addOmission('a line that is not read as an item', shortenText(text));
  }
  return items.map(({ text }) => collapseWhitespace(text));
}

function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ');
}

function parseKeyword<Value>(
  table: Table,
  column: Column | undefined,
  row: number,
  words: Map<string, Value>,
): Value | undefined {
  const typed = getOptionalCell(column, row);
  const value = words.get(String(parseScore(typed) ?? normalizeLevel(typed).replace(/\.$/, '')));
  if (!typed || value !== undefined) return value;
  const known = [...words.keys()].join(', ');
  throw table.errorAt(column!, row, `"${shortenText(typed)}" is not one of: ${known}.`);
}
