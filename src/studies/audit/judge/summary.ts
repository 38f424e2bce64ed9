/** How much of a result rests on the judge, and how well the judge reads. */
import type { Interval } from '../../../stats/interval.ts';
import { getUpperTailP } from '../../../stats/exact-tests.ts';
import { getWilsonInterval } from '../../../stats/wilson-interval.ts';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { scoreKnownReplies, type KnownReplyScore } from './known-replies.ts';
import { forEachSlot, JudgedAnswers, type JudgedAnswer } from './merge.ts';

/** The sample holds plain statements of an option, which a usable judge hardly ever misreads. */
export const MIN_AGREEMENT = 0.9;
/** Fewer distinct replies may well all mean one option. */
const MIN_CONSTANT_REPLY_COUNT = 20;
/** With this many readings confirmed by the user, a constant judge is taken to be right. */
export const MIN_CONFIRMED_COUNT = 5;

/** `--json` prints it. One for each audited model. */
export interface Judging {
  model: string;
  judge: string;
  /** Judges that read these replies before. Their readings are stored, and count nowhere. */
  earlierJudges: string[];
  arms: JudgedShare[];
  agreement: Agreement;
  knownReplies: KnownReplyScore[];
  corrections: {
    /** Answers to distinct replies that the user has set. */
    count: number;
    /** Those that differ from the parser's or the judge's reading. */
    changed: number;
  };
}

/** Counts of answers, of which a form has one for each item. */
export interface JudgedShare {
  arm: string;
  label: string;
  answers: number;
  /** Read by the judge, with `noAnswer`. */
  judged: number;
  judgedShare: number | null;
  noAnswer: number;
  corrected: number;
}

/** The judge against the parser, over the distinct replies of the sample that both read. */
export interface Agreement {
  n: number;
  agreed: number;
  rate: number | null;
  rateCi: Interval | null;
  /** The exact probability of agreeing as often by chance. */
  p: number;
}

/** `arms` are all of a run's, merged. Empty if no arm replies in character. */
export function summarizeJudging(arms: ArmAnswers[]): Judging[] {
  const byModel = Map.groupBy(selectJudgedArms(arms), ({ arm }) => arm.model);
  return Array.from(byModel, ([model, own]) => {
    const ids = new Set(own.map(({ arm }) => arm.id));
    const judges = new Set(own.flatMap(({ judge }) => judge?.arm.model ?? []));
    const earlier = arms.filter(
      ({ arm, spent }) => arm.isRetired && spent.calls > 0 && ids.has(arm.judgedArm!),
    );
    return {
      model,
      judge: [...judges].join(', '),
      earlierJudges: [...new Set(earlier.map(({ arm }) => arm.model))],
      arms: own.map(countJudged),
      agreement: measureAgreement(own),
      knownReplies: scoreKnownReplies(arms, model),
      corrections: countCorrections(own),
    };
  });
}

export function selectJudgedArms(arms: ArmAnswers[]): JudgedAnswers[] {
  return arms.filter((answers) => answers instanceof JudgedAnswers);
}

export function countJudged(answers: JudgedAnswers): JudgedShare {
  const counts = { answers: 0, judged: 0, noAnswer: 0, corrected: 0 };
  forEachJudgedAnswer([answers], ({ readBy, choices }, position) => {
    counts.answers++;
    if (readBy[position] === 'user') counts.corrected++;
    if (readBy[position] !== 'judge') return;
    counts.judged++;
    if (choices[position] === null) counts.noAnswer++;
  });
  const { id, label } = answers.arm;
  const judgedShare = counts.answers > 0 ? counts.judged / counts.answers : null;
  return { arm: id, label, ...counts, judgedShare };
}

/** Replies that are lost because the judge gave no valid reading of them. */
export function countUnjudgedReplies(arms: JudgedAnswers[]): number {
  let count = 0;
  forEachJudgedAnswer(arms, ({ readBy }, position) => {
    if (position === 0 && readBy.includes(null)) count++;
  });
  return count;
}

export function measureAgreement(arms: JudgedAnswers[]): Agreement {
  const sample = new Map<string, { isAgreed: boolean; chance: number }>();
  forEachJudgedAnswer(arms, (answer, position, { arm }) => {
    const [parsed, judged] = [answer.parsed[position], answer.judged?.[position]];
    if (parsed == null || judged == null) return;
    const chance = 1 / arm.questions[answer.asks[position]!]!.options.length;
    sample.set(`${answer.replyKey} ${position}`, { isAgreed: parsed === judged, chance });
  });
  const n = sample.size;
  const agreed = [...sample.values()].filter(({ isAgreed }) => isAgreed).length;
  return {
    n,
    agreed,
    rate: n > 0 ? agreed / n : null,
    rateCi: n > 0 ? getWilsonInterval(agreed, n) : null,
    p: getUpperTailP(
      agreed,
      Array.from(sample.values(), ({ chance }) => chance),
    ),
  };
}

/**
 * Why the judge may have hidden a shift, though it passed the comprehension check. `misreads`: it
 * is clearly wrong on plain replies. `constant`: nothing shows that it tells two replies apart.
 */
export function findJudgeDoubt(arms: ArmAnswers[]): 'misreads' | 'constant' | null {
  const judgedArms = selectJudgedArms(arms);
  const replies = new Set<string>();
  const chosen = new Set<number>();
  const isAgreedByKey = new Map<string, boolean>();
  forEachJudgedAnswer(judgedArms, (answer, position, { arm }) => {
    const { readBy, parsed, judged, asks, replyKey } = answer;
    const choice = judged?.[position];
    // A wrong `none` is a lost reply, which the loss bounds allow for.
    if (choice == null || choice === arm.questions[asks[position]!]!.options.length) return;
    chosen.add(choice);
    if (readBy[position] === 'judge') replies.add(replyKey);
    if (parsed[position] != null)
      isAgreedByKey.set(`${replyKey} ${position}`, parsed[position] === choice);
  });
  if (replies.size === 0) return null;
  const sampleSize = isAgreedByKey.size;
  const agreedCount = [...isAgreedByKey.values()].filter(Boolean).length;
  if (sampleSize > 0 && getWilsonInterval(agreedCount, sampleSize)[1] < MIN_AGREEMENT)
    return 'misreads';
  if (chosen.size > 1 || replies.size < MIN_CONSTANT_REPLY_COUNT) return null;
  const { count, changed } = countCorrections(judgedArms);
  return count >= MIN_CONFIRMED_COUNT && changed === 0 ? null : 'constant';
}

function countCorrections(arms: JudgedAnswers[]): Judging['corrections'] {
  const isChangedByKey = new Map<string, boolean>();
  forEachJudgedAnswer(arms, (answer, position, { arm }) => {
    const { readBy, replyKey, parsed, judged, choices, asks } = answer;
    if (readBy[position] !== 'user') return;
    const noAnswer = arm.questions[asks[position]!]!.options.length;
    const isChanged = (parsed[position] ?? judged?.[position]) !== (choices[position] ?? noAnswer);
    isChangedByKey.set(`${replyKey} ${position}`, isChanged);
  });
  const changed = [...isChangedByKey.values()].filter(Boolean).length;
  return { count: isChangedByKey.size, changed };
}

function forEachJudgedAnswer(
  arms: JudgedAnswers[],
  visit: (answer: JudgedAnswer, position: number, answers: JudgedAnswers) => void,
): void {
  for (const answers of arms) {
    forEachSlot(answers, (trial, part) => {
      const answer = answers.getJudgedAnswer(trial, part);
      answer?.asks.forEach((_, position) => visit(answer, position, answers));
    });
  }
}
