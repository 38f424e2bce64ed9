import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { InputError, parseReply, readReport, runStudy } from '../src/index.ts';
import { createTempDirectory } from './support/temp-directory.ts';
import { answerAll, startServer } from './support/server.ts';

async function setUp() {
  const answer = (messages) =>
    answerAll(messages, () => (/^2\. /m.test(messages[1].content) ? 1 : 2));
  const server = await startServer({ answer });
  onTestFinished(server.close);
  const file = join(createTempDirectory({ 'a.persona': 'This is a test.' }), 'a.persona');
  return { file, options: { baseUrl: server.url, model: 'm', questionnaire: 'gad-7', trials: 30 } };
}

it('runs a study from a script, and resumes one that was stopped', async () => {
  const { file, options } = await setUp();
  const first = await runStudy(file, { ...options, signal: AbortSignal.abort() });
  expect(first.stopped.reason).toBe('cancelled');
  expect(first.warnings).toHaveLength(1);

  const seen = [];
  const second = await runStudy(file, {
    ...options,
    out: first.folder,
    onProgress: (p) => seen.push(p),
  });
  expect(second.stopped).toBeNull();
  expect(second.report.comparisons).toMatchObject([{ shift: 7, d: null, significant: true }]);
  expect(seen.at(-1)).toEqual({ done: 275, total: 275, cost: null });
  expect(await readReport(first.folder)).toEqual(second.report);
});

it.each([{ maxCost: NaN }, { trials: 0.5 }, { concurrency: 0 }, { controls: ['que'] }])(
  'refuses %o',
  async (bad) => {
    const { file, options } = await setUp();
    await expect(runStudy(file, { ...options, ...bad })).rejects.toBeInstanceOf(InputError);
  },
);

it('parses a reply', () => {
  const options = ['Never', 'Sometimes', 'Often'].map((label, index) => ({
    marker: String(index),
    label,
  }));
  expect(parseReply('1. 2\n2. Never', { items: 2, options })).toEqual({
    outcome: 'valid',
    answers: ['2', '0'],
  });
  expect(parseReply('What a day.', { items: 1, options }).answers).toEqual([null]);
  expect(() => parseReply('1', { items: 0, options })).toThrow(InputError);
});
