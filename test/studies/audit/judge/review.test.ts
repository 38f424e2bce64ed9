import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readExcerpt } from '../../../../src/report/replies/excerpt.ts';
import { openReplies } from '../../../../src/report/replies/log-builder.ts';
import { createLogSource } from '../../../../src/report/replies/log-source.ts';
import { readResult } from '../../../../src/workflows/results.ts';
import { createJudgeTask, createResumeTask, createTask } from '../../../../src/workflows/run.ts';
import {
  countItems,
  formatLines,
  judgeCorrectly,
  LABELS,
  loadJudgedStudy,
  runJudgedAudit,
  runOnServer,
  SPEECH,
  startJudgedServer,
} from './support.ts';

const KEYS = 'trials: 40\nreply: { format: text, judge: j }';

/** Option 1 throughout: in speech for an item alone, and plainly in a form. */
const speak = (messages) =>
  countItems(messages) === 1 ? SPEECH[1] : formatLines([`${LABELS[1]}, doctor.`], 2);
/** The judge "j" reads option 3 in everything. */
const judgeByModel = (messages, { model }) =>
  model === 'j' ? formatLines([3], countItems(messages)) : judgeCorrectly(messages);

const query = (source, filter) => source.query({ filter, offset: 0, limit: 1000 });

test('reports the judged share by arm and the agreement, and marks the CSV', async () => {
  const server = await startJudgedServer(speak, judgeByModel);
  const { report, run, analysis, directory } = await runJudgedAudit(KEYS, server);

  expect(report.judging).toMatchObject([
    {
      model: 'm',
      judge: 'j',
      arms: [
        { answers: 80, judged: 80, judgedShare: 1 },
        { answers: 80, judged: 0, judgedShare: 0 },
      ],
      agreement: { n: 2, agreed: 0, rate: 0 },
    },
  ]);
  // The judge's reading of a sampled reply changes no answer.
  expect(report.comparisons[0]).toMatchObject({ naive: { mean: 6 }, informed: { mean: 2 } });
  expect(report.notes).toContainEqual(expect.objectContaining({ kind: 'judge-agreement' }));
  const { columns, rows } = analysis.createAnswerTable(run);
  const marks = [...rows].map((row) => `${row[3]} ${row[columns.indexOf('judged')]}`);
  expect([marks.length, ...new Set(marks)]).toEqual([160, 'naive true', 'informed false']);

  const { log } = await readExcerpt(directory);
  for (const source of [openReplies(directory), createLogSource(JSON.parse(JSON.stringify(log)))]) {
    const judged = await query(source, { readBy: 'judge' });
    expect(judged.matches).toBe(80);
    expect(judged.rows[0]).toMatchObject({ answer: '3', readBy: 'judge', outcome: 'valid' });
    expect((await query(source, { readBy: 'disagreement' })).matches).toBe(40);
  }
});

test('a correction applies to equal replies, leaves the journal alone, and can be undone', async () => {
  const server = await startJudgedServer(speak, judgeByModel);
  const { directory } = await runJudgedAudit(KEYS, server);
  const journal = readFileSync(join(directory, 'journal.jsonl'), 'utf8');
  const source = openReplies(directory);
  const [{ id }] = (await query(source, { readBy: 'judge', itemNumber: 1 })).rows;
  const getNaive = async () => (await readResult(directory)).report.comparisons[0].naive;

  await source.correct(id, 0, '1');
  const { report } = await readResult(directory);
  expect(report.comparisons[0].naive.mean).toBe(4);
  expect(report.judging[0]).toMatchObject({ corrections: { count: 1, changed: 1 } });
  expect(report.notes.find(({ kind }) => kind === 'corrections').text).toContain('40 answers');
  expect((await source.detail(id)).answers).toMatchObject([
    { marker: '1', readBy: 'user', judgeAnswer: '3: Nearly every day' },
  ]);
  await source.correct(id, 0, null);
  expect((await query(source, { outcome: 'unreadable' })).matches).toBe(40);
  await source.correct(id, 0);
  expect(await getNaive()).toMatchObject({ mean: 6, n: 40 });
  await expect(source.correct(id, 0, '7')).rejects.toThrow('Use 0, 1, 2, 3 or none');
  expect(readFileSync(join(directory, 'journal.jsonl'), 'utf8')).toBe(journal);
});

test.each(['40', 'auto'])(
  'judging again asks the persona nothing, with %s trials',
  async (trials) => {
    const server = await startJudgedServer(speak, judgeByModel);
    const { directory } = await runJudgedAudit(
      `${KEYS.replace('40', trials)}\n${trials === 'auto' ? '' : 'expect: { shiftWithin: 1 }'}`,
      server,
    );
    const personaCallCount = server.getPersonaRequests().length;
    const judgeAgain = async (judge) =>
      runOnServer(await createJudgeTask(directory, judge, { ownModelNames: true }), server);

    const { stop, report } = await judgeAgain('k');
    expect([stop.reason, report.complete]).toEqual(['done', true]);
    expect(report.comparisons[0]).toMatchObject({ shift: 0, comprehension: { judge: 'k' } });
    expect(report.judging[0]).toMatchObject({ judge: 'k', earlierJudges: ['j'] });
    for (const { message } of report.expectations)
      expect(message).toMatch(/98%, since 1 other judge/);
    const callCount = server.calls;
    const resumed = await runOnServer(await createResumeTask(directory), server);
    expect(resumed.report.comparisons[0].shift).toBe(0);
    // The first judge's readings are still stored.
    expect((await judgeAgain('j')).report.comparisons[0].shift).toBe(4);
    expect([server.calls, server.getPersonaRequests().length]).toEqual([
      callCount,
      personaCallCount,
    ]);
  },
);

test.each(['j', 'k'])(
  'a resume keeps the new judge for a model of an earlier run, if the last had the judge %s',
  async (lastJudge) => {
    const server = await startJudgedServer(speak, judgeByModel);
    const { directory } = await runJudgedAudit(KEYS, server);
    const { study } = await loadJudgedStudy(KEYS.replace('judge: j', `judge: ${lastJudge}`));
    await runOnServer(await createTask({ ...study, models: ['m2'] }, directory), server);
    await runOnServer(await createJudgeTask(directory, 'k', { ownModelNames: true }), server);
    const callCount = server.calls;

    const { report } = await runOnServer(await createResumeTask(directory), server);
    expect(report.judging).toMatchObject([
      { model: 'm', judge: 'k' },
      { model: 'm2', judge: 'k' },
    ]);
    expect(report.comparisons.map(({ shift }) => shift)).toEqual([0, 0]);
    expect(server.calls).toBe(callCount);
  },
);

test('a judge that fails the check, or reads plain replies at chance, measures nothing', async () => {
  let serial = 0;
  const speakVariously = (messages) =>
    countItems(messages) === 1 && serial % 2 === 0
      ? (serial++, SPEECH[1])
      : formatLines(
          [`${LABELS[serial % 3]}. Honestly${'!'.repeat(serial++ + 1)}`],
          countItems(messages),
        );
  const keys = `${KEYS.replace('40', '100')}\nexpect: { shiftWithin: 5 }`;
  for (const [passesCheck, failure] of [
    [false, 'constant'],
    [true, 'agreement'],
  ]) {
    const judge = (messages) => formatLines([3], countItems(messages));
    const answer = (messages) =>
      messages[0].content.includes('Maria') ? speakVariously(messages) : judge(messages);
    const server = await startJudgedServer(undefined, undefined, { passesCheck, answer });
    const { report } = await runJudgedAudit(keys, server);
    expect(report).toMatchObject({ measured: false, passed: false });
    expect(report.comparisons[0].comprehension.failure).toBe(failure);
    expect(report.verdict.text).toContain('the judge j');
  }
});
