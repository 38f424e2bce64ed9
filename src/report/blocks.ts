/** Block constructors. Each returns a list to be spread, which is empty if it has no content. */
import type { Chart } from './charts/chart.ts';
import type { Block, Cell, Column, Finding, Fold, Methods, Row, Table } from './document.ts';

export function createHeading(text: string): Block[] {
  return [{ type: 'heading', text }];
}

export function createParagraph(text: string | null | undefined): Block[] {
  return text ? [{ type: 'text', text }] : [];
}

/** Secondary text, in a muted style. */
export function createAside(text: string | null | undefined): Block[] {
  return text ? [{ type: 'aside', text }] : [];
}

export function createFindingsBlock(list: Finding[]): Block[] {
  return list.length > 0 ? [{ type: 'findings', findings: list }] : [];
}

/** Leaves out the facts that have no value. */
export function createFactsBlock(values: Record<string, string | null | undefined>): Block[] {
  const known = Object.entries(values).filter((fact): fact is [string, string] => !!fact[1]);
  return known.length > 0 ? [{ type: 'facts', facts: known }] : [];
}

/** A table in short form. A string column is numeric unless it is the first. */
export interface TableSpec extends Omit<Table, 'columns' | 'rows'> {
  columns: (Column | string)[];
  rows: RowSpec[];
}

export interface RowSpec extends Omit<Row, 'cells'> {
  cells: (Cell | string)[];
}

export function createTableBlock(spec: TableSpec): Block[] {
  if (spec.rows.length === 0) return [];
  const columns = spec.columns.map((label, index) =>
    typeof label === 'string' ? { label, numeric: index > 0 } : label,
  );
  const rows = spec.rows.map((row) => ({
    ...row,
    cells: row.cells.map((text) => (typeof text === 'string' ? { text } : text)),
  }));
  return [{ type: 'table', table: { ...spec, columns, rows } }];
}

export function createNumericColumn(label: string, detail: string): Column {
  return { label, detail, numeric: true };
}

export function createEstimateColumn(label: string): Column {
  return createNumericColumn(label, '[95% CI]');
}

export function createChartBlock(content: Chart | undefined): Block[] {
  return content ? [{ type: 'chart', chart: content }] : [];
}

/** Side by side if the width allows. */
export function createColumnsBlock(...columns: Block[][]): Block[] {
  const nonEmpty = columns.filter((side) => side.length > 0);
  return nonEmpty.length > 1 ? [{ type: 'columns', columns: nonEmpty }] : nonEmpty.flat();
}

/** The blocks under a heading, or nothing if there are none. */
export function addHeading(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [...createHeading(title), ...blocks] : [];
}

/** With more folds than this, all but the first start closed. */
const MAX_OPEN_FOLDS = 2;

export function createFoldBlocks(list: Omit<Fold, 'type' | 'open'>[]): Block[] {
  return list.map((fold, index) => ({
    ...fold,
    type: 'fold',
    open: index === 0 || list.length <= MAX_OPEN_FOLDS,
  }));
}

export function createMethodsBlocks({ paragraphs, prompts, source }: Methods): Block[] {
  return [
    ...paragraphs.flatMap(createParagraph),
    ...prompts.flatMap(({ label, messages }): Block[] => [
      ...createHeading(label),
      { type: 'messages', messages },
    ]),
    ...createHeading('The .persona file'),
    { type: 'code', text: source },
  ];
}
