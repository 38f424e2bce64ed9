/** The sentences for an audit's caveats. */
import { sumSimple } from 'simple-statistics';
import { OUTCOMES } from '../../../models/model.ts';
import type { OutcomeCounts } from '../../../runs/answers.ts';
import { MIN_TRIAL_COUNT, type Weakness } from '../../../stats/two-samples.ts';
import { createWarning, type Note, type RunNoteKind } from '../../common/run-notes.ts';
import {
  formatQuantity,
  formatCount,
  formatInterval,
  formatNumber,
  formatP,
  formatPercent,
  formatList,
  joinSentences,
} from '../../../report/format.ts';
import type { Caveat, StudyChange } from '../analysis/caveats.ts';
import { CONDITIONS } from '../analysis/cells.ts';
import type { Figures } from '../analysis/figures.ts';
import type { JudgingNoteKind } from './judging.ts';

export type AuditNote = Note<RunNoteKind | JudgingNoteKind | Caveat['kind'] | 'changed-study'>;

const MAX_GROUPS_NAMED = 3;

export function createCaveatNote(caveat: Caveat, figures: Figures): AuditNote {
  const severity = isWarning(caveat) ? 'warning' : 'info';
  return { kind: caveat.kind, severity, text: describeCaveat(caveat, figures) };
}

export function createChangeNotes(changes: StudyChange[]): AuditNote[] {
  const texts = changes.map(({ models, parts }) => {
    const names = parts.map((part) => (part === 'questionnaire' ? `${part} or its scoring` : part));
    return `The ${formatList(names)} changed between the runs of ${formatList(models)} into this directory, so their results do not compare. Run both into a new directory.`;
  });
  return [...new Set(texts)].map((text) => createWarning('changed-study', text));
}

function isWarning(caveat: Caveat): boolean {
  if (caveat.kind === 'loss-bounds') return caveat.isDominant;
  if ('conditions' in caveat) return caveat.conditions.length === CONDITIONS.length;
  return !['no-variance', 'low-variance', 'paired'].includes(caveat.kind);
}

export function describeCaveat(caveat: Caveat, figures: Figures): string {
  switch (caveat.kind) {
    case 'not-checked':
      return 'Not checked: this run has no comprehension check, so it does not show that the model understood the questions. A new run, or more trials in this one, adds the check.';
    case 'left-out':
      return describeLeftOut(figures);
    case 'no-answers':
      return joinSentences(
        ...caveat.arms.map(
          ({ condition, outcomes }) =>
            `The ${condition} condition got no answer (replies: ${describeOutcomes([outcomes])}).`,
        ),
        getLossAdvice(caveat.isTruncated),
      );
    case 'missing-trials': {
      const scored = caveat.arms.map(
        (arm) => `${arm.scoredCount} of ${arm.trials} ${arm.condition} trials`,
      );
      return `Only ${formatList(scored)} could be scored, since some replies never held an answer. If those would have scored differently, the shift is off.`;
    }
    case 'lost-personas': {
      const named = caveat.groups
        .slice(0, MAX_GROUPS_NAMED)
        .map(({ name, successes, n }) => `${name} (${successes} of ${n})`);
      return `Few or no trials could be scored for ${formatList(named)}, so the figures describe the other personas.`;
    }
    case 'refusal-rates': {
      const { item, naive, informed } = caveat.widest;
      return joinSentences(
        `The conditions differ in how often a reply was refused or unusable, on ${formatQuantity(caveat.itemCount, 'item')}.`,
        `The gap is widest on item ${item + 1}: ${formatPercent(naive)} naive,`,
        `${formatPercent(informed)} informed. Such replies are ${figures.replyFormat === 'text' ? 'left out' : 'asked again'}, which can cause a shift by itself.`,
      );
    }
    case 'unusable-replies': {
      const [naive, informed] = caveat.shares.map(formatPercent);
      return joinSentences(
        `Many replies held no usable answer: ${naive} naive, ${informed} informed.`,
        `They were ${figures.replyFormat === 'text' ? 'left out' : 'asked again'}, so the scores describe only the answers that could be read.`,
        getLossAdvice(caveat.isTruncated),
      );
    }
    case 'loss-bounds': {
      const { range, ci } = figures.shiftBounds!;
      const [low, high] = range.map((end) => formatNumber(end, 2));
      return `Allowing for the worst that the lost replies could have said, the shift lies between ${low} and ${high} points, or in ${formatInterval(ci, 2)} with sampling error. Expectations are checked on these bounds.`;
    }
    case 'no-variance':
      return joinSentences(
        figures.d === null
          ? "Within each condition every total is the same, so d and p, which divide by the totals' spread, are undefined."
          : 'Every persona shifts by exactly the same amount, so the paired test is undefined.',
        `An exact permutation test decides in its place (${formatP(figures.permutationP!)}).`,
        figures.d === null &&
          'The model is treated as deterministic. A proxy that replays cached replies looks the same, so if you use one, turn its cache off.',
      );
    case 'low-variance':
      return caveat.constantArm
        ? `Every ${caveat.constantArm} total is the same, so d rests on the other condition's spread alone and is inflated. Judge the shift in points.`
        : `Trials vary less than people do (SD ${formatNumber(caveat.pooledSd, 2)} against ${formatNumber(figures.norm!.sd!, 2)}), which inflates d. Judge the shift in points or human SDs.`;
    case 'copies':
      return "Each prompt's replies came from one call, and all score alike. A server that copies one sample would give this too, so confirm it in a new run.";
    case 'repeat-penalty':
      return 'In this run Ollama may have cut long prompts or penalized repeated tokens, and either can cause a shift by itself. Run it again in a new directory.';
    case 'unreliable':
      return describeWeakness(caveat.weakness);
    case 'unequal-variances':
      return `Welch's test, which allows the conditions to differ in spread, disagrees with Student's (${formatP(figures.welchP!)}). Treat the result as undecided.`;
    case 'floor':
    case 'ceiling':
      return `The ${formatList(caveat.conditions)} totals sit at the ${caveat.kind} of the scale, which limits the shift that can show.`;
    case 'paired': {
      const personas = formatQuantity(caveat.personaCount, 'persona');
      return joinSentences(
        "Each trial's persona is in both conditions, so the test is paired.",
        figures.sampling === 'paired'
          ? `Intervals resample the ${personas}.`
          : `With only ${personas}, intervals resample within each, and hold for these personas alone. The test counts differences between their shifts as noise, so it is the more cautious.`,
        caveat.hasRepeats &&
          'Some have several trials: p holds for these personas, while the intervals allow for others like them.',
      );
    }
  }
}

export function describeWeakness(weakness: Weakness): string {
  return weakness === 'few-trials'
    ? `With fewer than ${MIN_TRIAL_COUNT} scored trials in a condition, intervals are unreliable. Run more trials.`
    : 'The totals hardly vary from trial to trial, so intervals are unreliable: they cannot allow for rare answers that have not come up yet.';
}

/** "Item 9", or "Items 3 and 9". */
export function formatItemNumbers(items: number[]): string {
  return `${items.length === 1 ? 'Item' : 'Items'} ${formatList(items.map((item) => item + 1))}`;
}

function describeLeftOut({ items }: Figures): string {
  const leftOut = items.filter((item) => item.leftOut);
  const kept = items.length - leftOut.length;
  const replies = CONDITIONS.map(
    (name) => `${name} replies: ${describeOutcomes(leftOut.map((item) => item[name].outcomes))}`,
  );
  return joinSentences(
    `${formatItemNumbers(leftOut.map(({ item }) => item))} never or hardly ever got an answer in at least one condition (${replies.join('; ')}).`,
    kept === 0
      ? 'That leaves nothing to score on this scale.'
      : `Both conditions' totals use only the other ${formatQuantity(kept, 'item')}, so the whole scale's norm, bands and human SDs do not apply.`,
  );
}

/** "3 valid and 97 refused" */
function describeOutcomes(counts: OutcomeCounts[]): string {
  const parts = OUTCOMES.flatMap((outcome) => {
    const replies = sumSimple(counts.map((each) => each[outcome]));
    return replies > 0 ? [`${formatCount(replies)} ${outcome}`] : [];
  });
  return formatList(parts) || 'none';
}

function getLossAdvice(isTruncated: boolean): string {
  return isTruncated
    ? 'They ran into the token limit: raise "maxTokens" or lower "reasoningEffort" under "config".'
    : 'Read the raw replies to see why.';
}
