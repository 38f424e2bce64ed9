import type { KindAnalysis } from '../../common/kind.ts';
import { createRunNotes } from '../../common/run-notes.ts';
import { analyzeEffect } from '../analysis/analyze.ts';
import { createEffectAnswerTable } from '../analysis/answer-table.ts';
import type { EffectRun } from '../analysis/predictions.ts';
import type { EffectReport } from '../analysis/report.ts';
import { createEffectRespondentTables } from '../analysis/respondents.ts';
import type { EffectStudy } from '../study/study.ts';
import { createExpectationResult } from './expectations.ts';
import { createEffectMethods } from './methods.ts';
import { createNote } from './notes.ts';
import { createVerdict } from './verdict.ts';

export const effectAnalysis: KindAnalysis<EffectStudy> = {
  analyzeRun: createEffectReport,
  createAnswerTable: createEffectAnswerTable,
  createRespondentTables: createEffectRespondentTables,
};

/** Pure and seeded. `quick` is for the provisional reports that are made while a run goes on. */
export function createEffectReport(run: EffectRun, { quick = false } = {}): EffectReport {
  const { figures, decision, caveats, expectations } = analyzeEffect(run, { quick });
  const { arms, provenance } = figures;
  return {
    kind: 'effect',
    complete: arms.every(({ openSlots }) => openSlots === 0),
    measured: decision.kind !== 'no-data',
    provisional: quick,
    verdict: createVerdict(figures, decision),
    passed:
      expectations.length === 0 ? null : expectations.every(({ status }) => status === 'pass'),
    expectations: expectations.map(createExpectationResult),
    notes: [
      ...createRunNotes(arms, provenance).map(({ severity, text }) => ({ severity, text })),
      ...caveats.map(createNote),
    ],
    ...figures,
    methods: quick ? null : createEffectMethods(run, figures),
  };
}
