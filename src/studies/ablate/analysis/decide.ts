/** From a run's answers to its next round. */
import { mean } from 'simple-statistics';
import type { ArmAnswers } from '../../../runs/answers.ts';
import type { EditedDesign } from '../plan/edited-arms.ts';
import { nameSubsets } from '../plan/plan.ts';
import { createFirstRound, toMask } from '../search/design.ts';
import { decideNextRound } from '../search/search.ts';
import {
  getSearchSetup,
  listComparisons,
  TARGET_EXPECTATIONS,
  type AblationDecision,
  type AblationStudy,
} from '../study.ts';
import { ComparisonAnswers, getScoredValues } from './prompt-answers.ts';

/** The least SD that the search assumes, as a share of the scale. */
const MIN_SD_SHARE = 0.025;

/** Undefined after the confirmation, and where no comparison can be measured. */
export function decideNext(
  study: AblationStudy,
  arms: ArmAnswers<EditedDesign>[],
  decisions: AblationDecision[],
): AblationDecision | undefined {
  const setup = getSearchSetup(study);
  const last = decisions.at(-1);
  if (last?.stage === 'confirm') return undefined;
  if (!last) {
    const chosen = selectComparison(study, arms);
    return isSearchable(chosen) ? { ...createFirstRound(setup), focus: chosen.focus } : undefined;
  }
  const answers = new ComparisonAnswers(study, arms, last.focus);
  const screened = decisions.flatMap(nameSubsets).map((subset) => answers.readPrompt(subset));
  const observations = [...answers.baselines, ...screened]
    .map((prompt) => ({
      kept: toMask(prompt.subset.removed, setup.segmentCount),
      values: getScoredValues(prompt),
    }))
    .filter(({ values }) => values.length > 0);
  const round = decideNextRound(observations, decisions, setup, MIN_SD_SHARE * answers.scaleWidth);
  return { ...round, focus: last.focus };
}

/**
 * The comparison with the most to explain, as a share of its scale. Those that can be measured come
 * first, and among them those with an expectation on the target.
 */
export function selectComparison(
  study: AblationStudy,
  arms: ArmAnswers<EditedDesign>[],
): ComparisonAnswers {
  const ranked = listComparisons(study).map((key) => {
    const answers = new ComparisonAnswers(study, arms, key);
    const [whole = 0, empty = 0] = answers.baselines
      .map(getScoredValues)
      .map((values) => (values.length > 0 ? mean(values) : undefined));
    const expectations = study.expectations[key.questionnaire] ?? {};
    return {
      answers,
      isExpected: TARGET_EXPECTATIONS[study.target].some((name) => name in expectations),
      size: Math.abs(study.target === 'score' ? whole - empty : whole) / answers.scaleWidth,
    };
  });
  return ranked.sort(
    (a, b) =>
      Number(isSearchable(b.answers)) - Number(isSearchable(a.answers)) ||
      Number(b.isExpected) - Number(a.isExpected) ||
      b.size - a.size,
  )[0]!.answers;
}

function isSearchable({ measurable, isJudgeUnusable, baselines }: ComparisonAnswers): boolean {
  return measurable === true && !isJudgeUnusable && getScoredValues(baselines[0]!).length > 0;
}
