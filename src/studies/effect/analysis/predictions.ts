import { sumSimple } from 'simple-statistics';
import type { Answer, ArmAnswers } from '../../../runs/answers.ts';
import type { Run } from '../../../runs/run.ts';
import { getAskedQuestion } from '../study/merge.ts';
import type { EffectDesign, EffectStudy, RatingQuestion } from '../study/study.ts';
import type { Contrast } from './gains.ts';
import type { ReadFrom, Task } from './report.ts';

/** The share of an arm's answers that may be left out for lacking probabilities. */
const MAX_EXCLUDED_SHARE = 0.05;

export type EffectRun = Run<EffectStudy, EffectDesign>;
type EffectArm = ArmAnswers<EffectDesign>;

/** One arm's answers, for each of the question's cases. */
export interface Predictions {
  design: EffectDesign;
  /** The most likely option's score. NaN where there is no answer. */
  scores: Float64Array;
  /** Each option's probability, or 1 for the option written. */
  shares: (number[] | undefined)[];
}

/** What one model answered to one question with one set of persona variables. */
export interface Pairing extends Task {
  model: string;
  asked: RatingQuestion;
  readFrom: ReadFrom;
  human: Float64Array;
  /** These two have answers only where both do. */
  without: Predictions;
  with: Predictions;
  others: Predictions[];
}

/** `excludedCounts` has, for each model, the answers that are left out for lacking probabilities. */
export function createPairings(run: EffectRun): {
  pairings: Pairing[];
  excludedCounts: Map<string, number>;
} {
  const excludedCounts = new Map<string, number>();
  const pairings = [...Map.groupBy(run.arms, ({ arm }) => arm.model)].flatMap(([model, arms]) => {
    const { readFrom, excludedCount } = getReadMethod(arms);
    if (excludedCount > 0) excludedCounts.set(model, excludedCount);
    return arms.flatMap((main): Pairing[] => {
      const { condition, question, personaSet } = main.arm.design;
      if (condition !== 'with') return [];
      const asked = getAskedQuestion(run, main.arm);
      const readPredictions = (answers: EffectArm): Predictions =>
        collectPredictions(answers, asked, readFrom);
      const related = arms.filter(
        (other) => other !== main && other.arm.design.question === question,
      );
      const baseline = related.find(({ arm }) => arm.design.condition === 'without')!;
      const others = related
        .filter(({ arm }) => arm.design.condition !== 'unlabelled')
        .filter((other) => other !== baseline && other.arm.design.personaSet === personaSet)
        .map(readPredictions);
      const human = Float64Array.from(asked.cases, ({ rating }) => asked.options[rating]!.score);
      const [without, withPersona] = selectCommonCases([
        readPredictions(baseline),
        readPredictions(main),
      ]) as [Predictions, Predictions];
      return [
        { model, question, personaSet, asked, readFrom, human, without, with: withPersona, others },
      ];
    });
  });
  return { pairings, excludedCounts };
}

export function getContrast(pairing: Pairing): Contrast {
  return { before: pairing.without.scores, after: pairing.with.scores };
}

/** The same arms, with only the cases that all of them answered. */
export function selectCommonCases(arms: readonly Predictions[]): Predictions[] {
  const answered = arms[0]!.shares.map((_, index) => arms.every(({ shares }) => shares[index]));
  return arms.map(({ design, scores, shares }) => ({
    design,
    scores: scores.map((score, index) => (answered[index] ? score : NaN)),
    shares: shares.map((own, index) => (answered[index] ? own : undefined)),
  }));
}

/**
 * Probabilities, if each arm has them for nearly all its answers; `excludedCount` counts those that lack
 * them. Otherwise text, which every answer has.
 */
export function getReadMethod(arms: readonly EffectArm[]): {
  readFrom: ReadFrom;
  excludedCount: number;
} {
  const counts = arms.map((answers) => {
    const own = { all: 0, textOnly: 0 };
    for (let trial = 0; trial < answers.arm.trials; trial++) {
      const answer = answers.answerAt(trial, 0);
      if (answer) own.all++;
      if (answer && !answer.probabilities) own.textOnly++;
    }
    return own;
  });
  const hasProbabilities =
    counts.some(({ all }) => all > 0) &&
    counts.every(({ all, textOnly }) => textOnly <= MAX_EXCLUDED_SHARE * all);
  return hasProbabilities
    ? {
        readFrom: 'probabilities',
        excludedCount: sumSimple(counts.map(({ textOnly }) => textOnly)),
      }
    : { readFrom: 'text', excludedCount: 0 };
}

/** The answer as the text gave it, if that is how the model is read. */
export function readAnswer(
  answer: Answer,
  readFrom: ReadFrom,
): { choice: number; probabilities?: number[] } {
  const { choices, probabilities, written } = answer;
  return readFrom === 'text'
    ? { choice: written ?? choices[0]! }
    : { choice: choices[0]!, probabilities };
}

/** A most likely option and a sampled one are different things, so only one way counts. */
export function collectPredictions(
  answers: EffectArm,
  { cases, options }: RatingQuestion,
  readFrom: ReadFrom,
): Predictions {
  const certain = options.map((_, chosen) => options.map((_, index) => Number(index === chosen)));
  const scores = new Float64Array(cases.length).fill(NaN);
  const shares = cases.map((_, trial) => {
    const answer = trial < answers.arm.trials ? answers.answerAt(trial, 0) : undefined;
    if (!answer || (readFrom === 'probabilities' && !answer.probabilities)) return undefined;
    const { choice, probabilities } = readAnswer(answer, readFrom);
    scores[trial] = options[choice]!.score;
    return probabilities ?? certain[choice];
  });
  return { design: answers.arm.design, scores, shares };
}
