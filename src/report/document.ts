/**
 * What a report shows, as data. Each kind of report makes a document, and the view, the terminal
 * and the exports all render that, so they cannot disagree. Every string in it is plain text.
 */
import type { Message } from '../persona/message.ts';
import type { Chart } from './charts/chart.ts';
import type { TidyTable } from './export/csv.ts';
import type { NextStep } from './next-step.ts';
import type { DiffLine, FileDiff } from './prompt-diff.ts';
import type { ReplyFilter } from './replies/source.ts';

/** A report as `--json` prints it. */
export interface AnyReport {
  kind: string;
  nextStep?: NextStep | null;
}

export interface ReportDocument {
  /** The name of the .persona file or the table that it is about. */
  file: string;
  /** "Audit of patient.persona" */
  title: string;
  /** A few short facts, such as the model and the date. */
  byline: string[];
  /** The models that it is about, which each SVG file names. */
  models?: string[];
  /** The result in one line. */
  headline: string;
  /** Why the numbers may still change. */
  status?: keyof typeof STATUS_TEXT;
  verdict: Finding;
  nextStep?: NextStep | null;
  /** The figures behind the verdict. */
  statistics?: Statistic[];
  /** Caveats on the whole report. */
  notes: Finding[];
  /** The main chart, for views that show only one. */
  chart?: Chart;
  sections: Section[];
  methods?: Methods | null;
  /** Shares by question, group and answer, for export. */
  toplines?: () => TidyTable;
  /** One row for each comparison, for export. */
  summary?: () => TidyTable;
  /** For a report on no run: what the CSV export holds in place of answers. */
  figures?: () => TidyTable;
  /** For a report that can fail a CI job. */
  gate?: Gate;
}

export interface Statistic {
  label: string;
  value: string;
  /** What it means, in a sentence or two. */
  gloss: string;
}

export function formatStatistics(statistics: Statistic[] = []): string {
  return statistics.map(({ label, value }) => `${label} ${value}`).join(' · ');
}

export interface Gate {
  isMeasured: boolean;
  /** Any `status` but `pass` fails. */
  cases: { name: string; status: string; message: string }[];
}

/** The result for one input file of a command. */
export interface FileResult {
  file: string;
  document: ReportDocument | null;
  /** Why it has no report, or why its run stopped early. */
  error?: string;
}

export interface Methods {
  /** Plain text, for a paper's methods section. */
  paragraphs: string[];
  /** The first prompt of each arm. */
  prompts: { label: string; messages: Message[] }[];
  /** The .persona file as it was last run. */
  source: string;
}

export const STATUS_TEXT = {
  provisional: 'Provisional: the run is still filling in.',
  incomplete: 'Incomplete: some answers are still missing.',
};

export interface Section {
  title: string;
  /** Also shown in the terminal and in Markdown, which leave out its charts. */
  brief?: boolean;
  /** A section with none is not shown. */
  blocks: Block[];
}

export type Block =
  | { type: 'heading' | 'text' | 'aside' | 'code'; text: string }
  | { type: 'findings'; findings: Finding[] }
  | { type: 'facts'; facts: [name: string, value: string][] }
  | { type: 'table'; table: Table }
  | { type: 'chart'; chart: Chart }
  | { type: 'messages'; messages: Message[] }
  | { type: 'diff'; diff: FileDiff }
  | { type: 'columns'; columns: Block[][] }
  | Fold;

/** A collapsible section. `blocks` is called only when it opens. */
export interface Fold {
  type: 'fold';
  /** Unique in the document, and the same from one update of a run to the next. */
  id: string;
  title: string;
  summary?: string;
  open?: boolean;
  blocks(): Block[];
}

/** Each tone has a sign of its own, so colour is never the only cue. */
export type Tone = 'good' | 'bad' | 'warning' | 'info' | 'open';

export const TONE_SIGNS: Record<Tone, string> = {
  good: '✓',
  bad: '✗',
  warning: '!',
  info: 'i',
  open: '?',
};

export interface Finding {
  tone: Tone;
  label?: string;
  text: string;
}

export interface Table {
  /** Names it for screen readers. */
  title: string;
  /** The first column names the rows. */
  columns: Column[];
  rows: Row[];
  footnote?: string;
}

export interface Column {
  label: string;
  /** Names its cells' details: "(SD)". */
  detail?: string;
  numeric?: boolean;
  /** What it means, shown on hover and on focus. */
  gloss?: string;
}

export interface Row {
  /** Consecutive rows with the same `group` share one heading. */
  group?: string;
  cells: Cell[];
}

export interface Cell {
  text: string;
  /** Secondary text, such as an interval. It wraps below `text` in a narrow column. */
  detail?: string;
  link?: Link;
}

export type Link = { fold: string } | { replies: ReplyFilter };

/** The blocks in reading order, with each fold opened under a heading. */
export function flattenBlocks(blocks: Block[]): Block[] {
  return blocks.flatMap((block): Block[] => {
    if (block.type === 'columns') return flattenBlocks(block.columns.flat());
    if (block.type !== 'fold') return [block];
    return [{ type: 'heading', text: block.title }, ...flattenBlocks(block.blocks())];
  });
}

/** What plain text shows: the brief sections, flat, without charts or headings over nothing else. */
export function selectBriefSections({ sections }: ReportDocument): Section[] {
  return sections
    .filter(({ brief }) => brief)
    .map(({ title, blocks }) => ({ title, blocks: selectTextBlocks(blocks) }))
    .filter(({ blocks }) => blocks.length > 0);
}

function selectTextBlocks(blocks: Block[]): Block[] {
  const parts = blocks
    .map((block): Block[] => {
      if (block.type === 'columns') return selectTextBlocks(block.columns.flat());
      if (block.type !== 'fold') return block.type === 'chart' ? [] : [block];
      const inner = selectTextBlocks(block.blocks());
      return inner.length > 0 ? [{ type: 'heading', text: block.title }, ...inner] : [];
    })
    .filter(({ length }) => length > 0);
  const hasText = (part: Block[] = []): boolean => part.some(({ type }) => type !== 'heading');
  return parts.filter((part, index) => hasText(part) || hasText(parts[index + 1])).flat();
}

/** The heading that goes above this row, if it starts a group. */
export function getGroupHeading(rows: { group?: string }[], index: number): string | undefined {
  const group = rows[index]?.group;
  return group === rows[index - 1]?.group ? undefined : group;
}

export const DIFF_SIGNS: Record<DiffLine['change'], string> = {
  same: ' ',
  removed: '-',
  added: '+',
};
const CONTEXT = 3;

/** The changed lines and those near them. A null stands for lines that are left out. */
export function selectChangeContext(lines: DiffLine[]): (DiffLine | null)[] {
  const isNear = (index: number): boolean =>
    lines
      .slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1)
      .some(({ change }) => change !== 'same');
  return lines.flatMap((line, index) =>
    isNear(index) ? [line] : index === 0 || isNear(index - 1) ? [null] : [],
  );
}

export function formatDiffLine(line: DiffLine | null): string {
  return line ? `${DIFF_SIGNS[line.change]} ${line.parts.map(({ text }) => text).join('')}` : '  …';
}
