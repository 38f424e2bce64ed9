/** What several parts of an effect study's document share. */
import { createFoldBlocks } from '../../../report/blocks.ts';
import type { Block, Cell } from '../../../report/document.ts';
import { createEstimateCell } from '../../../report/format.ts';
import {
  formatTaskName,
  type EffectReport,
  type Gain,
  type ModelResult,
  type Pool,
  type Task,
} from '../analysis/report.ts';

export const DIGITS = 3;

/** The heading that a row about this task goes under. One task needs none. */
export function getTaskHeading({ models }: EffectReport, task: Task): string | undefined {
  return [...new Set(models.map(formatTaskName))].length > 1 ? formatTaskName(task) : undefined;
}

export function formatSubjectName(report: EffectReport, subject: ModelResult | Pool): string {
  const who = 'model' in subject ? subject.model : formatPoolName(subject);
  const task = getTaskHeading(report, subject);
  return task ? `${task}: ${who}` : who;
}

export function formatPoolName({ models, readFrom }: Pool): string {
  return models.length === 1 ? models[0]! : `Mean of ${models.length} models (${readFrom})`;
}

export function createGainCell({ value, ci, significant }: Gain): Cell {
  const cell = createEstimateCell(value, ci, DIGITS);
  return significant ? { ...cell, text: `${cell.text}*` } : cell;
}

/** A fold for each subject. */
export function createFolds<Subject extends ModelResult | Pool>(
  report: EffectReport,
  part: string,
  subjects: Subject[],
  createBlocks: (subject: Subject, name: string) => Block[],
): Block[] {
  return createFoldBlocks(
    subjects.map((subject) => {
      const title = formatSubjectName(report, subject);
      return { id: `${part} ${title}`, title, blocks: () => createBlocks(subject, title) };
    }),
  );
}
