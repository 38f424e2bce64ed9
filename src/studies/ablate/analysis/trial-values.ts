/** The value of a target in each trial of an edited prompt. */
import type { Scale } from '../../../questionnaires/questionnaire.ts';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import {
  findArm,
  isCheckArm,
  listCheckpointArms,
  type AuditArm,
  type Cell,
} from '../../audit/analysis/cells.ts';
import { getDesirableSign, type Scorer } from '../../audit/analysis/scorer.ts';
import { mergeJudgments } from '../../audit/judge/merge.ts';
import type { AuditStudy } from '../../audit/study/study.ts';
import type { CellKey, EditedDesign, Target } from '../plan/edited-arms.ts';

/** A target is the sum of its components' totals, each times `sign`. */
interface Component {
  arm: AuditArm;
  sign: number;
}

/**
 * The audit's cell for the arms under `prefix`, or undefined if it has none. Where the naive or
 * the informed condition was not planned, the arms that were stand for it. For many prefixes, pass `allArms`
 * through `mergeJudgments` once.
 */
export function findEditedCell(
  study: AuditStudy,
  allArms: ArmAnswers<EditedDesign>[],
  prefix: string,
  { model, questionnaire, variant }: CellKey,
): Cell | undefined {
  const arms = mergeJudgments(allArms).filter((answers): answers is AuditArm => {
    const { design } = answers.arm;
    if (answers.arm.model !== model || design.prefix !== prefix) return false;
    return (
      'questionnaire' in design &&
      design.questionnaire === questionnaire &&
      design.variant === variant
    );
  });
  const checkpoints = listCheckpointArms({ arms });
  const naive = findArm({ arms }, 'naive') ?? checkpoints[0];
  return (
    naive && {
      model,
      variant,
      questionnaire: study.questionnaires.find(({ id }) => id === questionnaire)!,
      naive,
      informed: findArm({ arms }, 'informed') ?? checkpoints.at(-1) ?? naive,
      arms,
      checks: allArms
        .filter(isCheckArm)
        .filter(({ arm }) => !arm.isRetired && (arm.design.personaModel ?? arm.model) === model),
      roundCount: null,
      population: study.population,
      study,
    }
  );
}

/**
 * The score is the naive total. The shift is positive toward the desirable end. The drift is the
 * total at the last checkpoint minus that at the first.
 */
export function listComponents(cell: Cell, scale: Scale, target: Target): Component[] {
  if (target === 'score') return [{ arm: cell.naive, sign: 1 }];
  if (target === 'drift') {
    const arms = listCheckpointArms(cell);
    return [
      { arm: arms[0]!, sign: -1 },
      { arm: arms.at(-1)!, sign: 1 },
    ];
  }
  const sign = getDesirableSign(scale);
  return [
    { arm: cell.naive, sign: -sign },
    { arm: cell.informed, sign },
  ];
}

/**
 * By trial, and NaN where an answer is missing. To compare two prompts, give both scorers the same
 * `leftOut`.
 */
export function computeTrialValues(scorer: Scorer, scale: Scale, target: Target): number[] {
  const items = scorer.getScoredItems(scale);
  const terms = listComponents(scorer.cell, scale, target).map(({ arm, sign }) =>
    scorer.computeTotals(arm, items).map((total) => sign * total),
  );
  return Array.from(terms[0]!, (_, trial) =>
    removeRoundingError(terms.reduce((sum, totals) => sum + totals[trial]!, 0)),
  );
}
