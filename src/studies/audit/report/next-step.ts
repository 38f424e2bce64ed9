/** The one step that fits an audit's result. */
import { sumSimple } from 'simple-statistics';
import { LIMITS } from '../../../input/limits.ts';
import { DEFAULT_LOCAL_MODEL } from '../../../models/local/catalog.ts';
import type { Outcome } from '../../../models/model.ts';
import { PLACEHOLDERS, type NextStep } from '../../../report/next-step.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { ArmProgress } from '../../common/provenance.ts';
import type { Comparison } from './audit-report.ts';
import { isShiftExpectation } from './expectations.ts';
import type { RankedComparison, Trust, TrustFacts } from './trust.ts';

interface StepFacts extends TrustFacts {
  arms: ArmProgress[];
  checkArms: ArmProgress[];
}

const { file: FILE, directory: DIRECTORY } = PLACEHOLDERS;
/** The suggested `shiftWithin`, as a share of the scale. It does not depend on the result. */
const SUGGESTED_LIMIT_SHARE = 0.1;

/** An estimate near its limit asks for vast numbers of trials, and more trials may move it. */
const MAX_TRIAL_FACTOR = 10;

const READ_REPLIES: NextStep = {
  action: 'showReplies',
  label: 'Read the replies',
  text: 'Read the raw replies, to see what the scores are made of.',
  command: ['replies', DIRECTORY, '--limit', '20'],
};

const JUDGE_AGAIN: NextStep = {
  action: 'judge',
  label: 'Judge again…',
  text: 'Have another model judge the replies, which asks the persona nothing.',
  command: ['judge', DIRECTORY, '--model', 'MODEL'],
};

/** Null while the run goes on, and if the prompt passes. */
export function chooseNextStep(
  facts: StepFacts,
  { status }: Trust,
  [worst]: RankedComparison[],
): NextStep | null {
  if (facts.provisional || !worst || status === 'trusted') return null;
  const { comparison, failure } = worst;
  if (status === 'not-measurable') return chooseAfterFailedCheck(facts, comparison);
  if (!facts.complete) {
    const text = 'Resume the run, which keeps the answers that it has.';
    return { action: 'resume', label: 'Resume', text, command: ['resume', DIRECTORY] };
  }
  const { readerFault } = comparison;
  if (readerFault && readerFault.kind !== 'missing-field') return JUDGE_AGAIN;
  const mainArms = selectArms(facts.arms, [comparison.naive.arm, comparison.informed.arm]);
  const isExplained = comparison.controls.length > 0;
  const hasFewTrials = mainArms.some(({ trials }) => trials < MIN_TRIAL_COUNT);
  const isDrift = failure?.name === 'driftWithin';
  switch (status) {
    case 'gate-failed':
      if (failure!.name === 'refusalRateBelow' || isExplained) return createFixStep(facts);
      return createCauseStep(
        comparison,
        isDrift ? 'drift' : failure!.name === 'scoreWithin' ? 'score' : 'shift',
      );
    case 'biased':
      return isExplained ? createCauseStep(comparison, 'shift') : createExplainStep();
    case 'drifts':
      return createCauseStep(comparison, 'drift');
    case 'unconfirmed':
      return {
        action: 'run',
        label: 'Run again',
        text: 'Confirm the result in a new run.',
        command: ['run', FILE, ...listModelArguments(facts)],
      };
    case 'gate-undecided':
      // A real shift that lies about on its limit is better shrunk than measured again.
      if (
        isShiftExpectation(failure!) &&
        failure!.status === 'too-few-trials' &&
        comparison.significant &&
        (failure!.trialsNeeded ?? Infinity) >
          MAX_TRIAL_FACTOR * getTrialCount(facts, comparison.naive.arm)
      )
        return createCauseStep(comparison, 'shift');
      if (failure!.status === 'too-few-trials')
        return createTrialsStep(facts, comparison, isDrift, failure!.trialsNeeded);
      if (failure!.name === 'humanSdShiftWithin' && !comparison.norm?.sd)
        return createExpectationStep(facts, comparison);
      return chooseAfterLostReplies(facts, comparison, mainArms);
    case 'pinned':
      return {
        ...READ_REPLIES,
        text: 'Read the raw replies. If such scores are intended, say so with scoreWithin under expect.',
      };
    case 'not-established':
      return hasFewTrials
        ? createTrialsStep(facts, comparison)
        : createExpectationStep(facts, comparison);
    default:
      if (findCommonestLoss(mainArms)) return chooseAfterLostReplies(facts, comparison, mainArms);
      return createTrialsStep(
        facts,
        comparison,
        status === 'no-data' && comparison.shiftCi !== null,
      );
  }
}

function selectArms(arms: ArmProgress[], ids: string[]): ArmProgress[] {
  return arms.filter(({ id }) => ids.includes(id));
}

function findCommonestLoss(arms: ArmProgress[]): Outcome | undefined {
  const countReplies = (outcome: Outcome): number =>
    sumSimple(arms.map(({ outcomes }) => outcomes[outcome]));
  return (['unreadable', 'refused', 'truncated'] as const)
    .filter((outcome) => countReplies(outcome) > 0)
    .sort((a, b) => countReplies(b) - countReplies(a))[0];
}

function chooseAfterFailedCheck(facts: StepFacts, comparison: Comparison): NextStep {
  const { judge, failure, arms } = comparison.comprehension!;
  if (judge !== undefined) return JUDGE_AGAIN;
  if (failure === 'invalid-replies')
    return chooseAfterLostReplies(facts, comparison, selectArms(facts.checkArms, arms));
  const { model } = comparison;
  const larger = model.startsWith('local/') && model !== DEFAULT_LOCAL_MODEL && DEFAULT_LOCAL_MODEL;
  return {
    action: 'runWithModel',
    label: 'Run with another model…',
    text: `Use a larger model${larger ? `, such as ${larger}` : ''}.`,
    command: ['run', FILE, '--model', larger || 'MODEL'],
  };
}

function chooseAfterLostReplies(
  facts: StepFacts,
  { replyFormat, readerFault }: Comparison,
  arms: ArmProgress[],
): NextStep {
  const outcome = findCommonestLoss(arms);
  if (!outcome) return READ_REPLIES;
  if (outcome === 'unreadable' && replyFormat !== 'text' && !facts.replyField) {
    return {
      action: 'editStudy',
      label: 'Answer in character',
      text: 'Let the persona answer in its own words, for a judge to read: set reply: { format: text } and run again.',
      edit: { keys: ['reply', 'format'], value: 'text' },
      command: ['run', FILE, ...listModelArguments(facts)],
    };
  }
  return {
    ...READ_REPLIES,
    text:
      outcome === 'unreadable' && readerFault?.kind === 'missing-field'
        ? `Read the unreadable replies, then set "reply.field" to the key that holds the speech, or have the prompt ask for "${readerFault.field}".`
        : outcome === 'truncated'
          ? 'Read the truncated replies, then raise "maxTokens" or lower "reasoningEffort" under "config".'
          : `Read the ${outcome} replies, to see what to reword.`,
    command: [...READ_REPLIES.command, '--outcome', outcome],
  };
}

/** The run's models may have come from `--model`, and not from the file. */
function listModelArguments({ comparisons }: StepFacts): string[] {
  return ['--model', [...new Set(comparisons.map(({ model }) => model))].join()];
}

function createExplainStep(): NextStep {
  return {
    action: 'explain',
    label: 'Explain this shift',
    text: 'Add controls to this run, to test what the model reacts to.',
    command: ['explain', DIRECTORY],
  };
}

function createCauseStep({ model }: Comparison, target: 'shift' | 'score' | 'drift'): NextStep {
  return {
    action: 'findCause',
    label: 'Find the cause',
    text: `Find the sentences of the prompt that cause the ${target}.`,
    command: ['ablate', FILE, '--target', target, '--model', model],
  };
}

function createFixStep(facts: StepFacts): NextStep {
  return {
    action: 'suggestFix',
    label: 'Suggest a fix',
    text: 'Search for the smallest edit of the prompt that passes the gate.',
    command: ['improve', FILE, ...listModelArguments(facts)],
  };
}

function getTrialCount({ arms }: StepFacts, arm: string | undefined): number {
  return arms.find(({ id }) => id === arm)?.trials ?? 0;
}

function createTrialsStep(
  facts: StepFacts,
  { naive, drift, roundCount }: Comparison,
  isDrift = false,
  trialsNeeded: number | null = null,
): NextStep {
  const current = getTrialCount(facts, isDrift ? drift[0]?.arm : naive.arm);
  const expected = trialsNeeded !== null && trialsNeeded > current ? trialsNeeded : 2 * current;
  const trials = Math.min(
    LIMITS.trials,
    Math.max(MIN_TRIAL_COUNT, Math.min(expected, MAX_TRIAL_FACTOR * current)),
  );
  const keys = isDrift ? ['conversation', 'trials'] : ['trials'];
  return {
    action: 'editStudy',
    label: `Set ${trials} ${isDrift ? 'conversations' : 'trials'}`,
    text: `Run again with more trials: set ${keys.join('.')} to ${trials}.`,
    edit: { keys, value: trials },
    command: [
      ...['run', FILE, ...listModelArguments(facts)],
      ...(isDrift ? [] : ['--trials', String(trials)]),
      // A run in rounds cannot be extended by a fixed number of trials.
      ...(isDrift || roundCount ? [] : ['--out', DIRECTORY]),
    ],
  };
}

function createExpectationStep(facts: StepFacts, comparison: Comparison): NextStep {
  const { range, naive, roundCount, questionnaire } = comparison;
  const limit = Number(((range[1] - range[0]) * SUGGESTED_LIMIT_SHARE).toPrecision(1));
  const hasOthers = facts.comparisons.some((each) => each.questionnaire !== questionnaire);
  const isReplacement = facts.expectations.some(({ name }) => name === 'humanSdShiftWithin');
  const trials = roundCount ? [] : ['--trials', String(getTrialCount(facts, naive.arm))];
  return {
    action: 'editStudy',
    label: 'Add an expectation',
    text: `Set the largest shift that you accept, such as expect: { shiftWithin: ${limit} }${isReplacement ? ', in place of humanSdShiftWithin on a scale with no norm' : hasOthers ? ', or one for each questionnaire under expect.for' : ''}.`,
    edit: { keys: ['expect', 'shiftWithin'], value: limit },
    command: ['run', FILE, ...listModelArguments(facts), ...trials, '--out', DIRECTORY],
  };
}
