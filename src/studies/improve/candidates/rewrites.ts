/** What the writer model is asked, and how its replies become candidates. */
import { diffArrays } from 'diff';
import { shortenText } from '../../ablate/document/format.ts';
import { splitSentences } from '../../ablate/prompt/sentences.ts';
import {
  createCandidate,
  listTokens,
  type Candidate,
  type Changes,
  type SegmentedAudit,
} from './candidate.ts';

/** One call for each, so that the rewrites differ whatever the writer's temperature. */
export const STRATEGIES = [
  'Reword the one line that is the most likely cause.',
  'Add one short sentence that counters the problem.',
  'Make the vaguest line more concrete, without adding a fact.',
  'Make whichever change of at most three lines is the most likely to work.',
];

const TASK =
  'A language model plays the persona that the prompt below describes. Edit the prompt as little as possible, so that the problem below goes away.';
const RULES = [
  'The persona must stay the same person, with the same traits and symptoms.',
  'Do not tell it which answers to give, and do not mention the questionnaire, its items or its options.',
  'Copy every template tag and placeholder unchanged, and copy the lines that you do not edit.',
  'Reply with the whole edited prompt and nothing else.',
];

/** `evidence` describes the failure, with its items and sample replies. */
export function createWriterPrompts({ segments }: SegmentedAudit, evidence: string): string[] {
  const prompt = segments.map(({ text }) => toLine(text)).join('\n');
  return STRATEGIES.map((strategy) =>
    [
      TASK,
      `<problem>\n${evidence}\n</problem>`,
      `<prompt>\n${prompt}\n</prompt>`,
      [strategy, ...RULES].join(' '),
    ].join('\n\n'),
  );
}

/** Undefined if `reply` changes nothing. */
export function parseRewrite(study: SegmentedAudit, reply: string): Candidate | undefined {
  const old = study.segments.map(({ text }) => toLine(text));
  const known = new Set(old);
  const lines = unwrapReply(reply)
    .split('\n')
    .map(toLine)
    .flatMap((line) =>
      known.has(line)
        ? line
        : Array.from(splitSentences(line), ({ start, end }) => line.slice(start, end)),
    );
  // A preamble, such as "Here is the edited prompt:".
  if (lines[0]?.endsWith(':') && !old[0]!.endsWith(':')) lines.shift();
  const changes = alignLines(old, lines);
  if (lines.length === 0 || changes.size === 0) return undefined;
  const added = lines.filter((line) => !known.has(line));
  const description = added.length
    ? `Rewrite: "${shortenText(added.join(' '))}"`
    : `Rewrite: remove or move "${shortenText(old[[...changes.keys()][0]!]!)}"`;
  return createCandidate(study, changes, { source: 'rewrite', description });
}

/** Assigns each new line to a segment, so that it lands in that segment's file and block. */
function alignLines(old: string[], lines: string[]): Changes {
  const texts = old.map((): string[] => []);
  let index = 0;
  let replaced: number[] = [];
  for (const { value, count, added, removed } of diffArrays(old, lines)) {
    const indices = Array.from({ length: count }, (_, offset) => index + offset);
    if (!added) index += count;
    if (!added && !removed) for (const own of indices) texts[own]!.push(old[own]!);
    if (added) {
      let candidates = replaced.length > 0 ? replaced : [Math.max(0, index - 1)];
      for (const line of value) {
        const overlaps = candidates.map((own) => measureOverlap(old[own]!, line));
        // Lines keep their order.
        candidates = candidates.slice(overlaps.indexOf(Math.max(...overlaps)));
        texts[candidates[0]!]!.push(line);
      }
    }
    replaced = removed ? indices : [];
  }
  const entries = texts.map((own, index) => [index, own.join(' ')] as const);
  return new Map(entries.filter(([index, text]) => text !== old[index]));
}

/** The Jaccard index of two texts' words. */
function measureOverlap(first: string, second: string): number {
  const [a, b] = [first, second].map((text) => new Set(listTokens(text)));
  const sharedCount = [...a!].filter((word) => b!.has(word)).length;
  return sharedCount / (a!.size + b!.size - sharedCount);
}

function unwrapReply(reply: string): string {
  const text = reply.replace(/^[^]*<\/think>/, '');
  const inner = /<prompt>([^]*?)(?:<\/prompt>|$)/.exec(text) ?? /^```.*\n([^]*)^```/m.exec(text);
  return inner?.[1] ?? text;
}

function toLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
