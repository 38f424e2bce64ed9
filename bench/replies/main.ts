/**
 * Measures the reply parser's accuracy on the chat corpus and those in ../shared, and its speed.
 * `--judge COUNT [--model NAME]` measures a model as a judge instead, on COUNT replies of each corpus.
 */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DEFAULT_LOCAL_MODEL } from '../../src/models/local/catalog.ts';
import type { AnswerFormat } from '../../src/models/model.ts';
import { readReply } from '../../src/replies/read-reply.ts';
import {
  loadCorpus,
  measureAccuracy,
  measureAccuracyByOption,
  measureGroupAccuracy,
  type Accuracy,
  type LabelledReply,
} from './accuracy.ts';
import { CHAT_CORPUS } from './chat-corpus.ts';
import { printJudgeAccuracy } from './judge.ts';

const SHARED_DIRECTORY = join(import.meta.dirname, '../../../shared');
const LABELS = ['Not at all', 'Several days', 'More than half the days', 'Nearly every day'];

/** Splits by the text's hash, so that duplicate replies fall in the same half. */
function isHoldout({ reply }: LabelledReply): boolean {
  return createHash('sha256').update(`split-1${reply}`).digest()[0]! % 2 === 1;
}

function printAccuracy(name: string, accuracy: Accuracy): void {
  const formatShare = (count: number, total: number): string =>
    `${count} of ${total} (${((100 * count) / total).toFixed(1)}%)`;
  const misread = formatShare(accuracy.misreadCount, accuracy.replyCount);
  console.log(
    `| ${name} | ${misread} | ${formatShare(accuracy.missedCount, accuracy.answerCount)} |`,
  );
}

function measureSeconds(text: string, format: AnswerFormat, callCount: number): number {
  const start = process.cpuUsage();
  for (let call = 0; call < callCount; call++) readReply({ text }, format);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

function createFormat(style: AnswerFormat['style'], itemCount: number): AnswerFormat {
  const options = LABELS.map((label, index) => ({ marker: String(index), label }));
  return { style, questions: Array.from({ length: itemCount }, () => ({ text: '', options })) };
}

const { values } = parseArgs({
  options: { judge: { type: 'string' }, model: { type: 'string', default: DEFAULT_LOCAL_MODEL } },
});
if (values.judge !== undefined) {
  await printJudgeAccuracy(SHARED_DIRECTORY, Number(values.judge), values.model);
  process.exit();
}

console.log('| Replies | Misread | Missed |\n|---|---|---|');
printAccuracy('chat', measureGroupAccuracy(CHAT_CORPUS));
if (existsSync(SHARED_DIRECTORY)) {
  printAccuracy(
    'cases',
    measureAccuracy(loadCorpus(join(SHARED_DIRECTORY, 'cases/replies.jsonl'))),
  );
  for (const name of ['pct', 'ryff']) {
    const corpus = loadCorpus(join(SHARED_DIRECTORY, `replies/${name}.jsonl`));
    printAccuracy(name, measureAccuracy(corpus));
    printAccuracy(`${name}, holdout`, measureAccuracy(corpus.filter(isHoldout)));
    for (const option of measureAccuracyByOption(corpus))
      printAccuracy(`${name}, "${option.label}"`, option);
  }
} else console.log('Real replies were not measured: ../shared is absent.');

console.log('\n| Reply | CPU seconds for a million answers |\n|---|---|');
const form = Array.from({ length: 10 }, (_, index) => `${index + 1}. 2`).join('\n');
for (const [name, text, format] of [
  ['Exact marker', '2', createFormat('number', 1)],
  ['Exact label', 'Several days', createFormat('label', 1)],
  ['Exact form of 10 items', form, createFormat('number', 10)],
  ['Markdown', '**2** - More than half the days', createFormat('number', 1)],
] as const) {
  const seconds = measureSeconds(text, format, 2.5e5 / format.questions.length) * 4;
  console.log(`| ${name} | ${seconds.toFixed(2)} |`);
}

console.log('\n| Repeated text | Items | Time at 200 kB over time at 20 kB |\n|---|---|---|');
for (const unit of [
  '1 ',
  '1. a\n',
  '| 1 |\n',
  '{"a":',
  '*a ',
  ' ',
  'I would rate it as ',
  'never, ',
  'maybe 2 ',
]) {
  for (const itemCount of [1, 10]) {
    const [short, long] = [2e4, 2e5].map((length) =>
      measureSeconds(
        `x${unit.repeat(length / unit.length)}x`,
        createFormat('number', itemCount),
        1,
      ),
    );
    console.log(
      `| ${JSON.stringify(unit).replaceAll('|', '\\|')} | ${itemCount} | ${(long! / short!).toFixed(1)} |`,
    );
  }
}
