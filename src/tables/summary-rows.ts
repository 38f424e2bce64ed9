import { InputError } from '../input/problem.ts';
import type { GridRow } from './header.ts';
import { isNullWord } from './null-words.ts';
import { isNumber, parseNumber } from './numbers.ts';
import { shortenText, type Column, type Table } from './table.ts';

const TOTAL =
  /^(?:(?:grand |sub[- ]?)?totals?|overall|all|combined|pooled|(?:ins)?gesamt|summe|totale|totaal|ensemble|合[计計])(?!\p{L})/iu;
const STATISTIC =
  /^(?:sum|average|avg|mean|median|count|std|st(?:d|andard)\.? ?dev(?:iation)?|mittelwert|moyenne|promedio)(?!\p{L})/iu;
/** These are also names and codes, so they count only below another summary row. */
const SECONDARY_STATISTIC = /^(?:sd|se|n|min(?:imum)?|max(?:imum)?|range|variance|mode)(?!\p{L})/iu;
/** What may follow the keyword of a label, as in "Total (n = 30)" or "Overall mean". */
const LABEL_SUFFIX =
  /^(?: (?:total|mean|average|score|rating|sample|groups|respondents|participants))?\.?(?: ?\(.*\))?:?$/i;
const SUBTOTAL = /^(?:grand |sub[- ]?)total/i;
const SOURCE = /^(?:data )?sources? ?:/i;
const MAX_LABEL_LENGTH = 40;
/** With fewer rows above it, a value too often equals their sum by chance. */
const MIN_SUMMED_ROWS = 5;

/** Rejects rows of totals and statistics, which would be counted as data. */
export class SummaryRowDetector {
  /** By label: the first row that has it, and how many do. */
  private readonly candidates = new Map<string, { line: number; count: number }>();
  /** The labels of the summary rows that directly precede the next row. */
  private trailingLabels: string[] = [];
  private readonly totalLabels = new Set<string>();
  private lastRow: GridRow | undefined;
  private readonly firstIndex: number;
  private readonly sample: readonly GridRow[];
  private readonly file: string;

  constructor(header: readonly string[], sample: readonly GridRow[], file: string) {
    // R and pandas number every row, in a column with no name.
    this.firstIndex = header[0] === '' && isNumber(sample[0]?.cells[0] ?? '') ? 1 : 0;
    this.sample = sample;
    this.file = file;
  }

  addRow(row: GridRow): void {
    this.lastRow = row;
    const { cells, line } = row;
    let index = this.firstIndex === 1 && isNumber(cells[0]!) ? 1 : 0;
    while (cells[index] === '' || cells[index] === 'NA') index++;
    const label = cells[index]?.trim() ?? '';
    const isLabel = isSummaryLabel(label);
    if (isLabel) {
      const { line: firstLine = line, count = 0 } = this.candidates.get(label) ?? {};
      this.candidates.set(label, { line: firstLine, count: count + 1 });
    }
    if (isLabel && hasOnlyFigures(cells.slice(index + 1), label)) {
      this.trailingLabels.push(label);
      if (SUBTOTAL.test(label)) this.reject(label, line);
      if (TOTAL.test(label)) this.totalLabels.add(label);
    } else if (this.trailingLabels.length > 0) this.trailingLabels = [];
  }

  /** Call after the last row. Throws an InputError. */
  check(table: Table): void {
    // A label that recurs is a value: "Average" may be a rating, and "mean" a rated word.
    const isUnique = (label: string): boolean => this.candidates.get(label)!.count === 1;
    const firstCells = this.sample.map(({ cells }) => cells[this.firstIndex] ?? '');
    const isGrouped = 2 * new Set(firstCells).size <= firstCells.length;
    const label = [...(isGrouped ? this.totalLabels : []), ...this.trailingLabels].find(
      (label) => isUnique(label) && !SECONDARY_STATISTIC.test(label),
    );
    if (label !== undefined) this.reject(label, this.candidates.get(label)!.line);

    const { cells, line } = this.lastRow!;
    if (SOURCE.test(cells[0]!) && firstCells.filter((text) => SOURCE.test(text)).length <= 1) {
      const message = `The last row, "${shortenText(cells[0]!)}", looks like a note, which would be counted as data. Delete it, or move it up if it is data.`;
      throw new InputError(message, { file: this.file, line });
    }
    const summed = table.columns.find(endsWithSum);
    if (summed) this.reject(summed.values.at(-1)!, line);
  }

  private reject(label: string, line: number): never {
    const message = `The row with "${shortenText(label)}" looks like totals or statistics, which would be counted as data. Delete it. If it is data, rename it or move it up.`;
    throw new InputError(message, { file: this.file, line });
  }
}

function isSummaryLabel(text: string): boolean {
  if (text.length > MAX_LABEL_LENGTH) return false;
  const keyword = TOTAL.exec(text) ?? STATISTIC.exec(text) ?? SECONDARY_STATISTIC.exec(text);
  return keyword !== null && LABEL_SUFFIX.test(text.slice(keyword[0].length));
}

function hasOnlyFigures(cells: readonly string[], label: string): boolean {
  const filled = cells.map((text) => text.trim()).filter((text) => !isNullWord(text));
  if (filled.length === 0) return /total/i.test(label);
  const isFigure = (text: string): boolean => isNumber(text.replace(/[%$€£]/g, '').trim());
  return filled.some(isFigure) && filled.every((text) => isFigure(text) || TOTAL.test(text));
}

/** Whether the last cell is the sum of the others, whatever the label of its row. */
function endsWithSum({ values, codes }: Column): boolean {
  const lastIndex = codes.length - 1;
  if (lastIndex < MIN_SUMMED_ROWS || !isNumber(values.at(-1)!)) return false;
  if (codes.indexOf(values.length - 1) !== lastIndex) return false;
  const numbers = values.map((value) => parseNumber(value, 'point') || 0);
  const total = numbers.pop()!;
  const sum = codes.subarray(0, lastIndex).reduce((sum, code) => sum + numbers[code]!, 0);
  return (
    total > 0 && Math.abs(sum - total) < 1e-6 * total && numbers.every((value) => 2 * value < total)
  );
}
