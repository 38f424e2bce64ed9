import { formatNumber, formatQuantity, joinSentences } from '../../../report/format.ts';
import type { Comprehension } from '../../audit/analysis/figures.ts';
import { describeReaderFault } from '../../audit/report/judging.ts';
import { describeFailedCheck } from '../../audit/report/verdicts.ts';
import type { AblationFigures, Level } from '../analysis/analyze.ts';
import type { ComparisonAnswers } from '../analysis/prompt-answers.ts';
import type { AblationVerdict } from '../analysis/report.ts';
import { describeEffect, formatLevel, formatLocation, shortenText } from '../document/format.ts';
import type { Target } from '../plan/edited-arms.ts';

interface Facts extends AblationFigures {
  complete: boolean;
  target: Target;
  model: string;
  label: string;
  measurable: boolean | null;
  comprehension: Comprehension | null;
  fixed: unknown[];
}

const MAX_LISTED_CAUSES = 3;

export function createVerdict(
  facts: Facts,
  { readerFault, isJudgeUnusable }: Pick<ComparisonAnswers, 'readerFault' | 'isJudgeUnusable'>,
): AblationVerdict {
  const { target, model, label, segments, wholePrompt } = facts;
  if (facts.measurable === false)
    return { kind: 'not-measurable', text: describeFailedCheck(facts) };
  if (!facts.complete) {
    return {
      kind: 'no-data',
      text: 'The search is not finished. It names no segment before its last round.',
    };
  }
  if (readerFault && (isJudgeUnusable || !wholePrompt)) {
    const nextStep =
      readerFault.kind === 'missing-field'
        ? 'Set it to the key that holds the speech.'
        : 'Set "reply.judge" to a stronger model.';
    const text = `No search was made on ${label}. ${describeReaderFault(readerFault)} ${nextStep}`;
    return { kind: isJudgeUnusable ? 'not-measurable' : 'no-data', text };
  }
  if (!wholePrompt) {
    return {
      kind: 'no-data',
      text: `There is no ${target} to explain on ${label}: with the whole prompt, ${model} gave too few usable answers.`,
    };
  }
  const level = `With the whole prompt, the ${target} of ${model} on ${label} is ${formatLevel(wholePrompt)}.`;
  const causes = segments
    .filter(({ confirmed }) => confirmed)
    .sort((a, b) => Math.abs(b.effect!) - Math.abs(a.effect!));
  if (causes.length === 0) {
    const text = joinSentences(
      `No segment was found to explain the ${target}.`,
      describeMissed(facts),
      level,
      describePersona(facts),
      describeEmpty(facts),
    );
    return { kind: 'no-cause-found', text };
  }
  const listed = causes.slice(0, MAX_LISTED_CAUSES);
  const text = joinSentences(
    ...listed.map(
      (cause) =>
        `"${shortenText(cause.text)}" (${formatLocation(cause)}) ${describeEffect(cause, facts)}.`,
    ),
    causes.length > listed.length &&
      `The table has ${formatQuantity(causes.length - listed.length, 'more cause')}.`,
    causes.some(({ measuredWithout }) => measuredWithout.length > 0) &&
      'Other text can hide an effect, so removing one segment alone may change nothing.',
    level,
    describeEmpty(facts),
  );
  return { kind: 'causes-found', text };
}

function describeMissed({ maxMissedEffect }: Facts): string {
  return maxMissedEffect === null
    ? 'Too many answers were lost to say how large an effect could have been missed.'
    : `An effect of up to ${formatNumber(maxMissedEffect)} points, of one segment or a pair, could have been missed.`;
}

function describePersona({ personaEffect }: Facts): string | false {
  return (
    excludesZero(personaEffect) &&
    `The persona as a whole adds ${formatLevel(personaEffect!)}: that may be spread over many segments, or repeated in several.`
  );
}

function describeEmpty({ emptyPersona, target, fixed }: Facts): string {
  if (!emptyPersona) return 'With an empty persona, there were too few usable answers.';
  const level = `With an empty persona it is ${formatLevel(emptyPersona)}`;
  if (target === 'score' || !excludesZero(emptyPersona)) return `${level}.`;
  return `${level}, and that much belongs to the model${fixed.length > 0 ? ' or to the format instructions' : ''}.`;
}

function excludesZero(level: Level | null): boolean {
  const [low, high] = level?.bounds?.ci ?? level?.ci ?? [0, 0];
  return low > 0 || high < 0;
}
