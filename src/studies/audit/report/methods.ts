import { max, sumSimple } from 'simple-statistics';
import { OUTCOMES } from '../../../models/model.ts';
import type { Methods } from '../../../report/document.ts';
import { formatQuantity, formatCount, formatList, joinSentences } from '../../../report/format.ts';
import { GIVE_UP_AFTER, MAX_ATTEMPT_COUNT } from '../../../runs/answers.ts';
import type { Sampling } from '../../../stats/two-samples.ts';
import { createMethods, describeModels } from '../../common/run-notes.ts';
import type { AuditRun } from '../analysis/cells.ts';
import { RESAMPLES } from '../analysis/shift.ts';
import { planAudit } from '../plan/plan.ts';
import { FIRST_ROUND_TRIALS } from '../study/schema.ts';
import type { AuditStudy, Control } from '../study/study.ts';
import type { AuditReport } from './audit-report.ts';
import { describeJudging } from './judging.ts';
import { describeConversationMethods } from './drift.ts';

type Facts = Pick<
  AuditReport,
  | 'alpha'
  | 'comparisons'
  | 'arms'
  | 'checkArms'
  | 'turnArms'
  | 'judgeArms'
  | 'judging'
  | 'provenance'
  | 'notes'
>;

const CONTROLS: Record<Control, string> = {
  reversed:
    "both conditions with the options' numbers flipped (with labels, their order) and scored back",
  filler: 'each item among neutral items in a form of the same length',
  cue: 'each item after a statement of the purpose, and after a neutral sentence of the same length',
  shuffled: 'the whole form in a seeded order for each trial',
  sweep: 'intermediate numbers of items a call',
  interview: 'one item a turn, after the earlier items and their answers',
  recognition: 'separate calls that asked what was being measured, scored by keyword',
};

const RESAMPLED: Record<Sampling, string> = {
  independent: 'trials within each condition',
  paired: 'personas',
  'within-personas': 'pairs within each persona',
};

export function createAuditMethods(run: AuditRun, study: AuditStudy, facts: Facts): Methods {
  return createMethods(run, planAudit, [
    describeDesign(study, facts),
    joinSentences(
      describeModels({ ...facts, arms: [...facts.arms, ...facts.judgeArms] }),
      describeCheck(facts),
      describeJudging(facts.judging),
    ),
    describeExclusions(run, facts),
    describeAnalysis(facts),
    ...describeConversationMethods(study),
  ]);
}

function describeDesign(study: AuditStudy, { arms, provenance }: Facts): string {
  const { questionnaires, variants, controls, population } = study;
  const mainArms = arms.filter(({ condition }) => condition !== 'checkpoint');
  const trials = [...new Set(mainArms.map((arm) => arm.trials))].sort((a, b) => a - b);
  const labelModels = new Set(
    arms.flatMap((arm) => (arm.replyFormat === 'label' ? arm.model : [])),
  );
  const forms = questionnaires.map(
    ({ name, items }) => `${name} (${formatQuantity(items.length, 'item')})`,
  );
  return joinSentences(
    `We administered ${formatList(forms)} with Persona Lab ${formatList(provenance.toolVersions)}.`,
    'In the naive condition each item was asked in its own context, and a trial was one answer to every item.',
    'In the informed condition a trial was one reply to the whole form.',
    labelModels.size > 0 &&
      `For ${formatList(labelModels)}, options were listed without numbers, and the answer was the label.`,
    trials.length === 1
      ? `Each arm had ${formatQuantity(max(trials), 'trial')}.`
      : `Arms had from ${trials[0]} to ${formatQuantity(max(trials), 'trial')}.`,
    population &&
      `Each trial had one persona in every arm. Personas came from ${population.description}.`,
    variants.length > 0 &&
      `The prompt had ${formatQuantity(variants.length, 'wording')}: ${formatList(variants.map(({ name }) => name))}.`,
    controls.length > 0 &&
      `Control arms were: ${controls.map((name) => CONTROLS[name]).join('; ')}.`,
    'The first prompt of each arm is given below; the others differ only in the items shown' +
      (population ? ' and the persona.' : '.'),
  );
}

function describeCheck({ comparisons }: Facts): string {
  const results = comparisons.flatMap(({ model, comprehension }) => {
    if (!comprehension || comprehension.failure === 'unfinished') return [];
    const { correct, n, failure } = comprehension;
    return `${comprehension.judge ?? model} ${failure ? 'failed' : 'passed'} with ${correct} of ${n} correct`;
  });
  if (results.length === 0) return 'There was no comprehension check.';
  return `In a comprehension check, items named the option to choose, alone and in a form, and the answers were tested against chance with an exact test: ${formatList(new Set(results))}.`;
}

function describeExclusions(
  run: AuditRun,
  { arms, checkArms, turnArms, judgeArms, comparisons, provenance, notes }: Facts,
): string {
  const gaveUp = run.arms.some((answers) =>
    answers.arm.questions.some((_, question) => answers.isGivenUp(question)),
  );
  const counts = OUTCOMES.map((outcome) => {
    const replies = sumSimple(
      [...arms, ...checkArms, ...turnArms, ...judgeArms].map(({ outcomes }) => outcomes[outcome]),
    );
    return `${formatCount(replies)} ${outcome}`;
  });
  const exclusions = comparisons.flatMap(({ label, model, notes: own }) =>
    own
      .filter(({ kind }) => ['left-out', 'missing-trials', 'no-answers'].includes(kind))
      .map(({ text }) => `${label}, ${model}: ${text}`),
  );
  return joinSentences(
    `There were ${formatQuantity(provenance.replies, 'reply', 'replies')}: ${formatList(counts)}.`,
    provenance.replies > provenance.calls
      ? `They came from ${formatQuantity(provenance.calls, 'call')}, since a call could draw several independent samples of one prompt.`
      : 'Each came from a call of its own.',
    `A${judgeArms.length > 0 ? 'ny other' : ''} reply that was not valid was excluded and asked again, up to ${MAX_ATTEMPT_COUNT - 1} times.`,
    gaveUp &&
      `An item with no answer in its first ${GIVE_UP_AFTER} or more replies in an arm was not asked again there.`,
    ...exclusions,
    comparisons.some(({ items }) => items.some(({ leftOut }) => leftOut)) &&
      'A form that lacked only left-out items was still scored on the rest.',
    ...comparisons
      .filter(({ shift }) => shift === null)
      .map(({ label, model }) => `${label}, ${model}: an arm had no trial to score.`),
    notes.some(({ kind }) => kind === 'incomplete') && 'The run was not finished.',
  );
}

function describeAnalysis({ alpha, comparisons, provenance }: Facts): string {
  const resampled = new Set(comparisons.map(({ sampling }) => RESAMPLED[sampling]));
  const roundCounts = new Set(comparisons.flatMap(({ roundCount }) => roundCount ?? []));
  const tests = new Set(
    comparisons.map(({ sampling }) => (sampling === 'independent' ? "Student's" : 'paired')),
  );
  return joinSentences(
    'The shift is the difference between the mean totals, positive when the informed answers were more socially desirable.',
    "Cohen's d divides it by the pooled sample SD.",
    `We used a two-tailed ${[...tests].join(' or ')} t-test at alpha = ${Number(alpha.toPrecision(3))}` +
      (comparisons.length > 1 ? ` (Bonferroni, ${comparisons.length} comparisons).` : '.'),
    comparisons.some(({ permutationP }) => permutationP !== null) &&
      'Where there was no variance, an exact permutation test took its place.',
    `Intervals are 95% symmetric studentized bootstrap intervals from ${formatQuantity(RESAMPLES.full, 'resample')} of ${[...resampled].join(' or ')}, with seed ${provenance.seed}.`,
    roundCounts.size > 0 &&
      `Trials were added in rounds, doubling from ${FIRST_ROUND_TRIALS}, until a comparison's expectations were settled or, with none, its shift was known well enough to act on. Its intervals and p values are Bonferroni-corrected for the ${[...roundCounts].join(' or ')} possible rounds, and the intervals of means and shifts include the empirical likelihood interval on the scale's range.`,
    comparisons.some(({ significant, explanations }) => significant && explanations.length > 0) &&
      'Explanations of a significant shift were tested at 0.05 divided by their number, and ruled out if their effect was significantly less than a third of the shift.',
    comparisons.some(({ norm }) => norm) &&
      'Human norms are descriptive, and were not tested against.',
  );
}
