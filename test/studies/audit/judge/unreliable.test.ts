import { expect, test } from 'vitest';
import { parseReply } from '../../../../src/replies/parse-reply.ts';
import { openReplies } from '../../../../src/report/replies/log-builder.ts';
import { readResult } from '../../../../src/workflows/results.ts';
import {
  countItems,
  formatLines,
  isKnownReplyPrompt,
  judgeCorrectly,
  LABELS,
  runJudgedAudit,
  SPEECH,
  startJudgedServer,
} from './support.ts';

const KEYS = 'trials: 30\nreply: { format: text, judge: j }\nexpect: { shiftWithin: 2 }';
/** `judge`, except that it is right on the known replies. */
const passKnownReplies = (judge) => (messages) =>
  isKnownReplyPrompt(messages) ? judgeCorrectly(messages) : judge(messages);
const judgeConstantly = passKnownReplies((messages) => formatLines([1], countItems(messages)));

function parseJudgment(text, items, labels = LABELS) {
  const options = labels.map((label, index) => ({ marker: String(index), label }));
  options.push({ marker: 'none', label: 'No answer' });
  return parseReply(text, { items, options }).answers;
}

test.each([
  ['Answer: none', ['none']],
  ['The answer is none.', ['none']],
  ['**none** - the person evades the question.', ['none']],
  ['None of the options apply.', ['none']],
  ['N/A', ['none']],
  ['Here you go:\n**1.** None\n**2.** 1 (Several days)', ['none', '1']],
  ['1. none (evades)\n2. "none"', ['none', 'none']],
  ['1: none, 2: 3', ['none', '3']],
  ['{"1": "none", "2": 3}', ['none', '3']],
  ['None of the time, so 0', ['0']],
  ['0 - none', ['0']],
  ['none or 1', [null]],
])("reads the judge's reply %j as %j", (text, expected) => {
  expect(parseJudgment(text, expected.length)).toEqual(expected);
});

test('does not take the label "None" for no answer', () => {
  expect(parseJudgment('1. 0: None\n2. 1', 2, ['None', 'Mild', 'Severe'])).toEqual(['0', '1']);
});

test('a judge that gives every reply one option passes no gate until its readings are confirmed', async () => {
  let count = 0;
  const server = await startJudgedServer(
    (messages) => formatLines([`${SPEECH[1]} Since day ${count++}.`], countItems(messages)),
    judgeConstantly,
  );
  const { report, directory } = await runJudgedAudit(KEYS, server);
  expect(report.expectations).toMatchObject([
    { status: 'cannot-check', message: expect.stringContaining('same option for every reply') },
  ]);

  const source = openReplies(directory);
  const { rows } = await source.query({ filter: { readBy: 'judge' }, offset: 0, limit: 5 });
  for (const { id } of rows) await source.correct(id, 0, '1');
  expect((await readResult(directory)).report.passed).toBe(true);
});

test('a judge that misreads the few distinct plain replies passes no gate', async () => {
  const server = await startJudgedServer(
    (messages) => (countItems(messages) === 1 ? SPEECH[3] : formatLines([LABELS[1]], 2)),
    passKnownReplies((messages) =>
      formatLines([countItems(messages) === 1 ? 1 : 0], countItems(messages)),
    ),
  );
  const { report } = await runJudgedAudit(KEYS, server);
  expect(report.comparisons[0].shift).toBe(0);
  expect(report.expectations).toMatchObject([
    { status: 'cannot-check', message: expect.stringContaining('misreads') },
  ]);
});
