import { formatPercent, formatQuantity, joinSentences } from '../../../report/format.ts';
import { isComplete } from '../../../runs/slots.ts';
import { mergeJudgments } from '../../audit/judge/merge.ts';
import { summarizeJudging } from '../../audit/judge/summary.ts';
import { createJudgingNotes } from '../../audit/report/judging.ts';
import { formatItemNumbers } from '../../audit/report/notes.ts';
import type { KindAnalysis } from '../../common/kind.ts';
import { countAskedSlots, getArmProgress, getProvenance } from '../../common/provenance.ts';
import {
  createMethods,
  createRunNotes,
  createWarning,
  describeModels,
  type Note,
} from '../../common/run-notes.ts';
import { getLatestStudy, joinParts } from '../../common/study.ts';
import { analyzeAblation, getDecisions, type AblationRun } from '../analysis/analyze.ts';
import { createAblationAnswerTable } from '../analysis/answer-table.ts';
import { decideNext } from '../analysis/decide.ts';
import type { AblationReport } from '../analysis/report.ts';
import { planAblation } from '../plan/plan.ts';
import { listComparisons, type AblationStudy } from '../study.ts';
import { createVerdict } from './verdict.ts';

export type { AblationReport };

export const ablationAnalysis: KindAnalysis<AblationStudy> = {
  analyzeRun: createAblationReport,
  createAnswerTable: createAblationAnswerTable,
  hasResultToFix: ({ measured }) => measured,
};

function createAblationReport(run: AblationRun, { quick = false } = {}): AblationReport {
  const study = getLatestStudy(run.manifest);
  const { answers, figures, lostShare } = analyzeAblation(run);
  const { leftOut, ...key } = answers.focus;
  const { name, scales } = study.questionnaires.find(({ id }) => id === key.questionnaire)!;
  const facts = {
    complete: isComplete(run),
    target: study.target,
    ...key,
    label: joinParts(', ', name, scales.length > 1 ? key.scale : null, key.variant),
    measurable: answers.measurable,
    comprehension: answers.comprehension,
    ...figures,
    fixed: study.fixed,
  };
  const arms = run.arms.map(getArmProgress);
  const provenance = getProvenance(run, study);
  const notes: Note<string>[] = [
    ...createRunNotes(arms, provenance),
    ...createJudgingNotes(summarizeJudging(mergeJudgments(run.arms))),
  ];
  const comparisonCount = listComparisons(study).length;
  if (comparisonCount > 1 && getDecisions(run).length > 0) {
    const text = `Of ${comparisonCount} comparisons, ${facts.label} on ${key.model} had the most to explain, and it alone was searched.`;
    notes.push({ kind: 'selected', severity: 'info', text });
  }
  if (leftOut.length > 0) {
    notes.push(
      createWarning(
        'left-out',
        `The model rarely answered ${formatItemNumbers(leftOut)}, which no total includes.`,
      ),
    );
  }
  if (lostShare > 0 || figures.segments.some(({ effectBounds }) => effectBounds)) {
    const text = `Replies were refused or unreadable, ${formatPercent(lostShare)} of them in the screening. The verdict allows for whatever they would have said.`;
    notes.push(createWarning('losses', text));
  }
  const verdict = createVerdict(facts, answers);
  return {
    kind: 'ablate',
    measured: verdict.kind === 'causes-found' || verdict.kind === 'no-cause-found',
    provisional: quick,
    verdict,
    notes,
    ...facts,
    answerCount: countAskedSlots(run),
    arms,
    provenance,
    methods: quick
      ? null
      : createMethods(run, (each) => planAblation(each, decideNext), [
          describeMethod(run),
          describeModels({ arms, provenance }),
        ]),
  };
}

function describeMethod(run: AblationRun): string {
  const { segments, target } = getLatestStudy(run.manifest);
  const screening = getDecisions(run).filter(({ stage }) => stage === 'screen');
  const promptCount = screening.flatMap(({ subsets }) => subsets).length;
  return joinSentences(
    `The prompt was split into ${formatQuantity(segments.length, 'segment')}, and the ${target} was measured for ${formatQuantity(promptCount, 'subset')} of them in ${formatQuantity(screening.length, 'round')}:`,
    'random halves first, then subsets on which the most probable regression models disagreed.',
    'Each suspect was then tested on fresh trials, with it and without it, by a one-sided t-test in the direction that the screening found,',
    "with Holm's correction for a familywise error of 5% and no test above 2.5%. Only these trials give the reported estimates and 95% intervals.",
  );
}
