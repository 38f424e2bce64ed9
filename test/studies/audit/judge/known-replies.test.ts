import { expect, test } from 'vitest';
import { readReply } from '../../../../src/replies/read-reply.ts';
import { ArmAnswers } from '../../../../src/runs/answers.ts';
import { getUpperTailP } from '../../../../src/stats/exact-tests.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { scoreKnownReplies } from '../../../../src/studies/audit/judge/known-replies.ts';
import { planKnownReplies } from '../../../../src/studies/audit/plan/known-replies.ts';
import { createTask, estimateTask } from '../../../../src/workflows/run.ts';
import { formatEstimateLine, formatProgressSummary } from '../../../../src/workflows/wording.ts';
import {
  countItems,
  formatLines,
  getQuotedReply,
  judgeCorrectly,
  LABELS,
  loadJudgedStudy,
  runJudgedAudit,
  SPEECH,
  startJudgedServer,
} from './support.ts';

const KEYS = 'trials: 60\nreply: { format: text, judge: j }\nexpect: { shiftWithin: 2 }';

function planForItems(labelLists) {
  const items = labelLists.map((labels, index) => ({
    text: `Item ${index}`,
    options: labels.map((label, value) => ({ value, label })),
  }));
  return planKnownReplies({ id: 'q', name: 'Q', items }, { format: 'number', settings: {} });
}

/** The score of a judge that is right on the first `correctCount` replies, and then says none. */
function scoreJudge({ arm }, correctCount) {
  const answers = new ArmAnswers({ ...arm, design: { ...arm.design, personaModel: 'm' } });
  arm.design.targets.forEach((target, part) => {
    const text = part < correctCount ? arm.questions[part].options[target].marker : 'none';
    answers.addReplies({ part, asks: [part], replies: [{ trial: 0, text }] });
  });
  return scoreKnownReplies([answers], 'm')[0];
}

test.each([[[2]], [[2, 2]], [[3]], [[4, 4]], [[5]], [[7]], [[101]], [[2, 5, 3]]])(
  'with %j options, a random judge passes at most 1% and an 80% judge at least 95% of runs',
  (optionCounts) => {
    const planned = planForItems(optionCounts.map((count) => Array(count).fill('')));
    const { questions, parts } = planned.arm;
    const statements = questions.slice(0, -3);
    let threshold = 0;
    while (!scoreJudge(planned, threshold).passed) threshold++;
    const getPassRate = (getAccuracy) => getUpperTailP(threshold, statements.map(getAccuracy));
    expect(getPassRate(({ options }) => 1 / (options.length - 1))).toBeLessThanOrEqual(0.01);
    expect(getPassRate(() => 0.8)).toBeGreaterThanOrEqual(0.95);
    const prompts = questions.map((_, part) => planned.prompt(0, part).messages[0].content);
    expect(new Set(prompts).size).toBe(parts);
    expect(statements.length).toSatisfy((count) => count >= 12 && count <= 40);
  },
);

test.each([[LABELS], [['No', 'Yes']]])('the parser reads each known reply to %j', (labels) => {
  const { arm, prompt } = planForItems([labels]);
  const choices = arm.questions.map(({ text, options }, part) => {
    const format = { style: 'text', questions: [{ text, options: options.slice(0, -1) }] };
    const reply = { text: getQuotedReply(prompt(0, part).messages) };
    return readReply(reply, format).choices[0] ?? labels.length;
  });
  expect(choices).toEqual(arm.design.targets);
});

function createSpeaker() {
  let serial = 0;
  return (messages) =>
    formatLines([`${SPEECH[1 + (serial % 2)]} Since day ${serial++}.`], countItems(messages));
}

test('a judge that reads speech at random passes no gate, though the parser reads no reply', async () => {
  const random = createSeededRandom('judge');
  const server = await startJudgedServer(createSpeaker(), (messages) => {
    const choices = [random(), random()].map((value) => Math.floor(4 * value));
    return formatLines(choices, countItems(messages));
  });
  const { report } = await runJudgedAudit(KEYS, server);

  expect(report.comparisons[0].measurable).toBe(true);
  expect(report.judging).toMatchObject([
    { agreement: { n: 0 }, knownReplies: [{ n: 13, passed: false, evasions: 3, guessed: 3 }] },
  ]);
  expect(report.expectations).toMatchObject([{ status: 'cannot-check' }]);
  expect(report.nextStep.action).toBe('judge');
});

test("the estimate covers the judge's calls, and it and the progress line label its answers", async () => {
  const { study, directory } = await loadJudgedStudy(KEYS);
  const server = await startJudgedServer(createSpeaker());
  const task = await createTask(study, directory);
  const estimate = await estimateTask(task, { access: { baseUrl: server.url } });
  let line;
  await runJudgedAudit(KEYS, server, {
    onProgress: (each) => (line = formatProgressSummary(each)),
  });

  expect(estimate.judgeAnswers).toBe(180);
  expect(server.calls).toSatisfy((n) => n >= estimate.calls.low && n <= estimate.calls.high);
  for (const text of [formatEstimateLine(estimate), line])
    expect(text).toContain(`${estimate.answers} answers (the judge's included)`);
});

test.each([false, true])('a correct judge passes; guesses on evasions: %s', async (isGuessing) => {
  const server = await startJudgedServer(createSpeaker(), (messages) =>
    judgeCorrectly(messages).replace('none', isGuessing ? '0' : 'none'),
  );
  const { report } = await runJudgedAudit(KEYS, server);
  expect(report.passed).toBe(true);
  expect(report.judging[0].knownReplies).toMatchObject([{ correct: 13, passed: true }]);
  expect(report.notes.some(({ kind }) => kind === 'judge-guesses')).toBe(isGuessing);
});

test.each(['', '\nexpect: { shiftWithin: 2 }'])(
  'the verdict names a missing field or an unreadable judge, with the keys %j',
  async (gate) => {
    const keys = `trials: 3\nreply: { field: say, judge: j }${gate}`;
    const runAudit = async (key, judge) => {
      const server = await startJudgedServer(() => JSON.stringify({ [key]: SPEECH[1] }), judge);
      return (await runJudgedAudit(keys, server)).report;
    };
    const missing = await runAudit('speech');
    expect(missing.verdict.text).toMatch(/the field "say" is missing from (\d+) of \1 replies/);
    expect(missing.nextStep.text).toContain('set "reply.field"');

    const unread = await runAudit('say', () => 'What a question!');
    expect(unread.verdict.text).toContain('the judge j gave no usable reading of 9 of 9 replies');
    expect(unread.nextStep.action).toBe('judge');
    for (const { verdict } of [missing, unread]) expect(verdict.text).not.toContain('m gave no');
  },
);
