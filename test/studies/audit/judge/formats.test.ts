import { expect, test } from 'vitest';
import { setFrontMatter } from '../../../../src/language/front-matter/edit.ts';
import { createResumeTask } from '../../../../src/workflows/run.ts';
import { answerAll } from '../../../support/server.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';
import { PERSONA, runJudgedAudit, runOnServer, SPEECH, startJudgedServer } from './support.ts';

const SCHEMA = { type: 'object', properties: { utterance: { type: 'string' } } };
const NAMED = { name: 'turn', strict: true, schema: SCHEMA };

test.each([
  ['json', undefined, { type: 'json_object' }],
  ['s.json', SCHEMA, { type: 'json_schema', json_schema: { name: 'reply', schema: SCHEMA } }],
  ['s.json', NAMED, { type: 'json_schema', json_schema: NAMED }],
  [
    's.json',
    { type: 'json_schema', json_schema: NAMED },
    { type: 'json_schema', json_schema: NAMED },
  ],
])('responseFormat %s goes with the calls of the persona alone', async (value, content, sent) => {
  const server = await startJudgedServer(() => JSON.stringify({ utterance: SPEECH[1] }));
  const keys = `trials: 2\nreply: { field: utterance }\nconfig: { responseFormat: ${value}, temperature: 0.7 }`;
  const files = content && { 's.json': `\ufeff${JSON.stringify(content, null, '\t')}` };
  const { report } = await runJudgedAudit(keys, server, {}, files);

  expect(report.comparisons[0]).toMatchObject({ measurable: true, naive: { mean: 2 } });
  expect(report.methods.paragraphs.join()).not.toContain('[object');
  for (const { body, text } of server.requests) {
    const expected = text.includes(PERSONA) ? [sent, 0.7] : [undefined, undefined];
    expect([body.response_format, body.temperature]).toEqual(expected);
  }
});

test.each([
  ['config: { responseFormat: jsno }', {}, /^a.persona:2:27.*json or the path.*no such file/],
  ['config: { responseFormat: s.json }', { 's.json': '{ "a": 1 }' }, /^s.json.*not a JSON Schema/],
  ['config: { responseFormat: s.json }', { 's.json': '{\n"type": [ }' }, /^s.json:2:/],
  ['reply: { format: number, judge: openai/x }', {}, /^a.persona:2:33.*in character only/],
  ['reply: { judge: opnai/x }', {}, /^a.persona:2:17.*openai/],
  ['reply: { field: a..b }', {}, /^a.persona:2:17.*dotted path/],
])('%s is an error with its location', async (keys, files, expected) => {
  expect((await loadStudyText(withKeys(keys), files)).messages[0]).toMatch(expected);
});

test.each([
  [(serial) => `${SPEECH[serial % 4]}`, { format: 'text' }],
  [
    (serial) => JSON.stringify({ mood: 'flat', out: { words: SPEECH[serial % 4] } }),
    { format: 'text', field: 'out.words' },
  ],
])('a number run that gets speech stops early, and a resume goes on', async (speak, reply) => {
  let serial = 0;
  const server = await startJudgedServer(() => speak(serial++), undefined, { n: 'ignored' });
  const { stop, directory } = await runJudgedAudit('trials: 100', server, { concurrency: 2 });

  expect(stop).toMatchObject({ reason: 'error', error: { cause: 'in-character', reply } });
  expect(stop.message).toContain('reply: { format: text');
  // Three prompts, each until its items are given up.
  expect(serial).toBeLessThan(120);
  expect((await runOnServer(await createResumeTask(directory), server)).stop.reason).toBe('done');
});

test('speech in reply to one item alone stops nothing', async () => {
  const server = await startJudgedServer((messages) =>
    /nervous/.test(messages.at(-1).content) && !/control/.test(messages.at(-1).content)
      ? SPEECH[1]
      : answerAll(messages),
  );
  expect((await runJudgedAudit('trials: 40', server)).stop.reason).toBe('done');
});

test.each([
  ['one reply', () => SPEECH[1]],
  ['a cycle that looks like copies', (serial) => SPEECH[Math.min(serial % 5, 1)]],
])('speech stops a run on a server that takes n and gives %s', async (_, speak) => {
  let serial = 0;
  const server = await startJudgedServer(() => speak(serial++));
  const { stop } = await runJudgedAudit('trials: 100', server);
  expect(stop).toMatchObject({ reason: 'error', error: { cause: 'in-character' } });
});

test.each(['trials: 5', 'reply: { format: number }', 'reply:\n  format: label\ntrials: 5'])(
  'the offered reply key can be written over %j',
  async (keys) => {
    const file = { path: 'a.persona', text: withKeys(keys) };
    const text = setFrontMatter(file, ['reply'], { format: 'text', field: 'out.words' });
    const { study } = await loadStudyText(text);
    expect(study).toMatchObject({ replyFormat: 'text', reply: { field: 'out.words' } });
  },
);
