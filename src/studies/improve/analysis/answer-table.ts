import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { createAuditAnswerTable } from '../../audit/analysis/answer-table.ts';
import { getCandidatePrefix, PREFIXES } from '../plan.ts';
import { listCandidates } from '../study.ts';
import { getDecisions, PromptAudits, type ImprovementRun } from './prompts.ts';

/** The audit's table for each prompt, after a column that names the prompt. */
export function createAnswerTable(run: ImprovementRun): TidyTable {
  const audits = new PromptAudits(run);
  const [before, after] = audits.getConfirmation([]);
  const tables = [
    { name: PREFIXES.baseline, audit: audits.getBaseline() },
    ...listCandidates(audits.study, getDecisions(run)).map((_, index) => ({
      name: getCandidatePrefix(index),
      audit: audits.getCandidate(index),
    })),
    { name: PREFIXES.before, audit: before },
    { name: PREFIXES.after, audit: after },
  ].map(({ name, audit }) => ({ name, ...createAuditAnswerTable(audit) }));
  // The baseline has every column, since it has every cell.
  const { columns } = tables[0]!;
  function* generateRows(): Generator<TidyRow> {
    for (const table of tables) {
      const indices = columns.map((column) => table.columns.indexOf(column));
      for (const row of table.rows)
        yield [table.name, ...indices.map((index) => row[index] ?? null)];
    }
  }
  return { columns: ['prompt', ...columns], rows: { [Symbol.iterator]: generateRows } };
}
