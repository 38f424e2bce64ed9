/** A model's accuracy as a judge, with the prompt and settings that a run gives it. */
import { join } from 'node:path';
import { sample } from 'simple-statistics';
import type { Model, Question } from '../../src/models/model.ts';
import { openModel } from '../../src/models/open-model.ts';
import { addNoAnswerOption } from '../../src/replies/judgment.ts';
import { readReply } from '../../src/replies/read-reply.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { getWilsonInterval } from '../../src/stats/wilson-interval.ts';
import { getJudge, type Judge } from '../../src/studies/audit/judge/judge.ts';
import { renderJudgePrompt } from '../../src/studies/audit/judge/prompt.ts';
import type { AuditStudy } from '../../src/studies/audit/study/study.ts';
import { loadCorpus, type LabelledReply } from './accuracy.ts';

/** The corpora do not hold the statements that were rated. */
const ITEM_TEXT = 'Do you agree with the statement?';

interface JudgedReply {
  /** Markers, or null for no answer. */
  expected: string | null;
  actual: string | null;
}

export async function printJudgeAccuracy(
  sharedDirectory: string,
  sampleSize: number,
  modelName: string,
): Promise<void> {
  if (!Number.isInteger(sampleSize) || sampleSize < 1) {
    throw new Error('--judge takes the number of replies to sample from each corpus.');
  }
  const study = { settings: {}, questionnaires: [] } as unknown as AuditStudy;
  const judge = getJudge(study, modelName);
  const model = await openModel(modelName, {});
  console.log(`${modelName}, answering in the ${judge.format} format. Intervals are 95%.\n`);
  console.log('| Corpus | Right | Another option | Answer missed | Answer invented |');
  console.log('|---|---|---|---|---|');
  try {
    for (const name of ['pct', 'ryff']) {
      const corpus = loadCorpus(join(sharedDirectory, `replies/${name}.jsonl`));
      const size = Math.min(sampleSize, corpus.length);
      const results: JudgedReply[] = [];
      for (const entry of sample(corpus, size, createSeededRandom('judge', name))) {
        const actual = await judgeReply(model, judge, entry);
        results.push({ expected: entry.expected?.[0] ?? null, actual });
        console.error(`${name} ${results.length}/${size}: ${entry.expected?.[0]} as ${actual}`);
      }
      const { answered = [], unanswered = [] } = Object.groupBy(results, ({ expected }) =>
        expected === null ? 'unanswered' : 'answered',
      );
      const cells = [
        formatShare(results, ({ expected, actual }) => actual === expected),
        formatShare(answered, ({ expected, actual }) => actual !== null && actual !== expected),
        formatShare(answered, ({ actual }) => actual === null),
        formatShare(unanswered, ({ actual }) => actual !== null),
      ];
      console.log(`| ${name} | ${cells.join(' | ')} |`);
    }
  } finally {
    await model.close();
  }
}

async function judgeReply(
  model: Model,
  { format: style, settings }: Judge,
  { reply, options }: LabelledReply,
): Promise<string | null> {
  const question: Question = { text: ITEM_TEXT, options: [...options] };
  const format = { style, questions: [addNoAnswerOption(question)] };
  const messages = renderJudgePrompt([question], reply.trim(), style);
  const request = { messages, format, settings, seeds: [reply], probabilities: false };
  const { replies } = await model.complete(request, new AbortController().signal);
  return options[readReply(replies[0]!, format).choices[0] ?? -1]?.marker ?? null;
}

function formatShare(results: JudgedReply[], test: (result: JudgedReply) => boolean): string {
  const count = results.filter(test).length;
  if (results.length === 0) return '0 of 0';
  const [low, high] = getWilsonInterval(count, results.length).map((end) => Math.round(100 * end));
  return `${count} of ${results.length} [${low}%, ${high}%]`;
}
