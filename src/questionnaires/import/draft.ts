import { formatCount } from '../../input/format-count.ts';
import { LIMITS } from '../../input/limits.ts';
import { InputError } from '../../input/problem.ts';
import { normalizeName } from '../../input/suggest.ts';
import { getCell, type Column, type Table } from '../../tables/table.ts';
import { findNonAnswers, type Choice } from '../non-answers.ts';
import type { Desirable, Option } from '../questionnaire.ts';

export interface DraftItem {
  text: string;
  /** The instruction that precedes it. May be empty. */
  stem: string;
  options: Option[];
  reverse?: boolean;
  scale?: string;
  desirable?: Desirable;
}

/** What an importer found, before it is written in our format. */
export interface Draft {
  name?: string;
  credit?: string;
  items: DraftItem[];
}

export function checkItemCount(items: number, file: string): void {
  if (items <= LIMITS.questionnaireItems) return;
  const limit = formatCount(LIMITS.questionnaireItems);
  throw new InputError(`The questionnaire is over the limit of ${limit} items.`, { file });
}

const MAX_LISTED_SUBJECTS = 20;

/** What an import omitted or changed, grouped by cause. */
export class ImportNotes {
  private readonly subjects = new Map<string, Set<string>>();

  add(description: string, subject: string): void {
    if (!this.subjects.has(description)) this.subjects.set(description, new Set());
    this.subjects.get(description)!.add(subject);
  }

  addOmission(reason: string, subject: string): void {
    this.add(`Left out (${reason})`, subject);
  }

  formatMessages(): string[] {
    return Array.from(this.subjects, ([what, subjects]) => {
      const named = [...subjects].slice(0, MAX_LISTED_SUBJECTS).map((subject) => `"${subject}"`);
      const more =
        subjects.size > MAX_LISTED_SUBJECTS
          ? ` and ${subjects.size - MAX_LISTED_SUBJECTS} more`
          : '';
      return `${what}: ${named.join(', ')}${more}.`;
    });
  }
}

export function removeNonAnswers<One extends Choice>(
  choices: readonly One[],
  notes: ImportNotes,
): One[] {
  const omitted = findNonAnswers(choices);
  for (const { value, label } of omitted) {
    notes.addOmission('an option that is not an answer', label || String(value));
  }
  return choices.filter((choice) => !omitted.includes(choice));
}

/** The column for the first of the patterns that matches a column's `nameKey`. */
export function findMatchingColumn(table: Table, ...patterns: RegExp[]): Column | undefined {
  const name = patterns
    .map((pattern) => table.columnNames.find((name) => pattern.test(normalizeName(name))))
    .find(Boolean);
  return name === undefined ? undefined : table.column(name);
}

export function getOptionalCell(column: Column | undefined, row: number): string {
  return column ? getCell(column, row) : '';
}
