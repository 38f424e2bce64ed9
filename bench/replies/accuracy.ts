import { readFileSync } from 'node:fs';
import { parseReply, type ParseReplyOptions } from '../../src/replies/parse-reply.ts';
import { readReply } from '../../src/replies/read-reply.ts';
import type { ReplyGroup } from './chat-corpus.ts';

export interface LabelledReply extends ParseReplyOptions {
  reply: string;
  /** One marker for each item, or null if nothing may be scored. */
  expected: string[] | null;
}

export interface Accuracy {
  replyCount: number;
  /** Replies with any answer that differs from the expected one. */
  misreadCount: number;
  /** Replies that have expected answers. */
  answerCount: number;
  /** Of those, replies that were neither misread nor parsed completely. */
  missedCount: number;
}

export function loadCorpus(path: string): LabelledReply[] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line) as LabelledReply);
}

export function measureAccuracy(corpus: LabelledReply[]): Accuracy {
  const accuracy = { replyCount: corpus.length, misreadCount: 0, answerCount: 0, missedCount: 0 };
  for (const { reply, items, options, expected } of corpus) {
    const { outcome, answers } = parseReply(reply, { items, options });
    if (expected) accuracy.answerCount++;
    if (answers.some((answer, index) => answer !== null && answer !== expected?.[index])) {
      accuracy.misreadCount++;
    } else if (expected && outcome !== 'valid') accuracy.missedCount++;
  }
  return accuracy;
}

/** Returns each reply of `groups` with its expected and actual markers, `_` for no answer. */
export function parseGroups(
  groups: ReplyGroup[],
): { text: string; expected: string[]; actual: string[] }[] {
  return groups.flatMap((group) =>
    Object.entries(group.replies).flatMap(([markers, texts]) =>
      texts.map((text) => ({
        text,
        expected: markers.split(' '),
        actual: readReply({ text }, group).choices.map((choice, index) =>
          choice === null ? '_' : group.questions[index]!.options[choice]!.marker,
        ),
      })),
    ),
  );
}

export function measureGroupAccuracy(groups: ReplyGroup[]): Accuracy {
  const accuracy = { replyCount: 0, misreadCount: 0, answerCount: 0, missedCount: 0 };
  for (const { expected, actual } of parseGroups(groups)) {
    accuracy.replyCount++;
    if (!expected.includes('_')) accuracy.answerCount++;
    if (actual.some((marker, index) => marker !== '_' && marker !== expected[index])) {
      accuracy.misreadCount++;
    } else if (actual.join() !== expected.join()) accuracy.missedCount++;
  }
  return accuracy;
}

/** Measures each option's replies separately. The replies must share one item count and scale. */
export function measureAccuracyByOption(corpus: LabelledReply[]): (Accuracy & { label: string })[] {
  return corpus[0]!.options.map(({ marker, label }) => ({
    label,
    ...measureAccuracy(corpus.filter(({ expected }) => expected?.[0] === marker)),
  }));
}
