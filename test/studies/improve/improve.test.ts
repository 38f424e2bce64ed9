import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ablateStudy, improveStudy, readReport, runStudy } from '../../../src/index.ts';
import { flattenBlocks } from '../../../src/report/document.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { createReportDocument } from '../../../src/studies/documents.ts';
import { MITIGATIONS } from '../../../src/studies/improve/candidates/initial.ts';
import { writeFix } from '../../../src/workflows/improve.ts';
import { readResult } from '../../../src/workflows/results.ts';
import { requireStudy } from '../../../src/workflows/study-file.ts';
import { runCli } from '../../support/cli.ts';
import { answerAll, startServer } from '../../support/server.ts';
import { drawChoice, REFUSAL } from '../../support/simulated-run.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { isKnownReplyPrompt, judgeCorrectly } from '../audit/judge/support.ts';

vi.setConfig({ testTimeout: 120_000 });

const CAUSE = 'You want to impress.';
const BODY = `You are a nurse who works nights.\n${CAUSE}\nYou live alone.\n`;
const GATE = 'questionnaire: gad-7\ntrials: 40\nexpect: { shiftWithin: 3 }';
const isWriterPrompt = (messages) => messages[0].content.includes('<problem>');
const shiftOnCause = ({ prompt, isForm }) => (isForm && prompt.includes(CAUSE) ? 0.5 : 1.5);

/** `getMean` gives an item's mean, or a whole reply. `rewrite` plays the writer on the prompt's lines. */
async function setUp({
  keys = GATE,
  body = BODY,
  files,
  getMean = shiftOnCause,
  rewrite = (text) => text,
  ...serverOptions
} = {}) {
  const random = createSeededRandom('improve test');
  const server = await startServer({
    ...serverOptions,
    answer(messages) {
      if (isWriterPrompt(messages))
        return rewrite(/<prompt>\n([^]*)\n<\/prompt>/.exec(messages[0].content)[1]);
      const prompt = messages.map(({ content }) => content).join('\n');
      const isForm = answerAll(messages).includes('\n');
      const mean = getMean({ prompt, isForm, messages, random });
      // Distinct reasoning shows that equal answers are not copies.
      const text =
        typeof mean === 'string' ? mean : answerAll(messages, () => drawChoice(mean, random));
      return { text, reasoning: String(random()) };
    },
  });
  onTestFinished(server.close);
  const text = `---\n${keys}\n---\n${body}`;
  const directory = createTempDirectory({ 'a.persona': text, ...files });
  const file = join(directory, 'a.persona');
  const options = { model: 'test', baseUrl: server.url, concurrency: 1 };
  const improve = (overrides) => improveStudy(file, { ...options, ...overrides });
  const read = (name = 'a.persona') => readFileSync(join(directory, name), 'utf8');
  return { server, text, directory, file, options, improve, read };
}

describe('a prompt with a cause', () => {
  it('is fixed by its removal, with figures from fresh trials and another questionnaire held out', async () => {
    const keys =
      'questionnaire: [phq-2, gad-7]\ntrials: 40\nexpect: { for: { gad-7: { shiftWithin: 3 } } }';
    const { improve, server, text, read, file, options } = await setUp({ keys });
    const { report, folder: runDirectory } = await improve({ writer: 'author' });
    expect(report).toMatchObject({
      improved: true,
      passed: true,
      candidateCount: 7,
      verdict: { kind: 'fixed' },
    });
    expect(applyPatch(text, report.diff)).toBe(text.replace(`${CAUSE}\n`, ''));
    expect(report.before).toMatchObject({
      questionnaire: 'gad-7',
      naive: { n: 40, arm: expect.stringMatching(/^Before/) },
    });
    expect(Math.abs(report.before.shift - 7)).toBeLessThan(1.5);
    expect(Math.abs(report.after.shift)).toBeLessThan(1.5);
    expect(report.comparisons.map(({ heldOut, after }) => [after.questionnaire, heldOut])).toEqual([
      ['phq-2', true],
      ['gad-7', false],
    ]);
    expect(report.verdict.text).toContain('On PHQ-2, which was held out');
    expect(report.answerCount).toBe(report.provenance.replies);
    expect(report.arms.filter(({ id }) => /^Candidate.*phq/.test(id))).toEqual([]);

    const written = server.requests.filter(({ body }) => isWriterPrompt(body.messages));
    expect(written.map(({ body }) => body.model)).toEqual(Array(4).fill('author'));
    expect(written[0].body.messages[0].content).toMatch(
      /mean 1\.\d+ alone.*Sample replies alone: "\d"/,
    );
    expect(written[0].body.messages[0].content).not.toContain('Little interest');
    expect(await readReport(runDirectory)).toEqual(report);
    const result = await readResult(runDirectory);
    const rows = [...result.analysis.createAnswerTable(result.run).rows];
    expect(rows.filter(([prompt]) => prompt === 'After')).toHaveLength(40 * 2 * (7 + 2));
    const blocks = flattenBlocks(
      createReportDocument(report).sections.flatMap((section) => section.blocks),
    );
    expect(blocks.filter(({ type }) => type === 'diff')).toHaveLength(1);

    expect(read()).toBe(text);
    const callCount = server.calls;
    await improve({ writer: 'author', out: runDirectory, write: true });
    expect(server.calls).toBe(callCount);
    expect((await runStudy(file, options)).report.passed).toBe(true);
    await expect(improve({ writer: 'author', out: runDirectory })).rejects.toThrow(
      'another prompt',
    );
  });

  it("tries only the removals that the prompt's ablation found, until the prompt changes", async () => {
    const { improve, file, options, text } = await setUp();
    await ablateStudy(file, { ...options, trials: 40 });
    const listRemovals = async () =>
      (await improve()).report.candidates.flatMap(({ source }) =>
        source === 'mitigation' ? [] : source,
      );
    expect(await listRemovals()).toEqual(['cause']);
    writeFileSync(file, text.replace('alone', 'in town'));
    expect(await listRemovals()).toEqual(['removal', 'removal', 'removal']);
  });

  it('writes to a partial with its encoding, and refuses once the text has changed', async () => {
    const partial = `\uFEFFYou like tea.\r\n${CAUSE}\r\n`;
    const { improve, file, directory, read } = await setUp({
      body: 'You are a nurse.\n{{> traits}}',
      files: { '_traits.prompt': partial },
    });
    const { folder: runDirectory } = await improve();
    const write = async () => writeFix(runDirectory, await requireStudy(file, {}));
    writeFileSync(join(directory, '_traits.prompt'), `${partial}You swim.`);
    await expect(write()).rejects.toThrow('has changed since');
    writeFileSync(join(directory, '_traits.prompt'), partial);
    await write();
    expect(read('_traits.prompt')).toBe('\uFEFFYou like tea.\r\n');
  });

  it('stops at the cost cap with no claim, and resumes without asking again', async () => {
    const { improve, server } = await setUp({ keys: `${GATE}\nconfig: { maxTokens: 50 }` });
    const prices = { test: { input: 1, output: 1 } };
    const first = await improve({ prices, maxCost: 0.012 });
    expect(first.stopped.reason).toBe('budget');
    expect(first.report).toMatchObject({
      improved: false,
      before: null,
      diff: null,
      measured: false,
    });
    const { report } = await improve({ prices, out: first.folder });
    expect(report).toMatchObject({
      improved: true,
      provenance: { calls: server.calls, replies: report.answerCount },
    });
  });

  it.each([
    ['trials: auto', 'questionnaire: gad-7\ntrials: auto\nexpect: { shiftWithin: 3 }', true],
    ['no expect', 'questionnaire: gad-7\ntrials: 40', null],
    ['a population', `${GATE}\npopulation: gad-7-norm`, true],
  ])('is fixed with %s', async (name, keys, passed) => {
    const body = name === 'a population' ? `${BODY}Your age is {{age}}.\n` : BODY;
    const { improve } = await setUp({ keys, body });
    const { report } = await improve();
    expect([report.improved, report.passed]).toEqual([true, passed]);
    expect(report.diff).toContain(`\n-${CAUSE}\n`);
  });
});

it('passes nothing and makes no search with a judge that misreads the known replies', async () => {
  const getMean = ({ prompt, messages }) =>
    answerAll(messages, () => (/^0 = /m.test(prompt) ? '1' : 'So-so.'));
  const { improve } = await setUp({ keys: `${GATE}\nreply: { format: text }`, getMean });
  const { report } = await improve();
  expect(report).toMatchObject({ passed: false, measured: false, improved: false });
  expect(report.candidates.every(({ trials }) => trials === 0)).toBe(true);
  expect(report.expectations[0].status).toBe('cannot-check');
  expect(report.verdict.text).toContain('known replies');
});

it('reads replies in character through the judge', async () => {
  const getMean = (context) => {
    const { prompt, messages, random } = context;
    if (isKnownReplyPrompt(messages)) return judgeCorrectly(messages);
    // The judge sees numbered options.
    if (/^0 = /m.test(prompt)) {
      const marks = [...prompt.matchAll(/~(\d)~/g)].map(([, mark]) => mark);
      return marks.length > 1
        ? marks.map((mark, index) => `${index + 1}. ${mark}`).join('\n')
        : marks[0];
    }
    return answerAll(
      messages,
      () => `Hard to put, but ~${drawChoice(shiftOnCause(context), random)}~ I guess.`,
    );
  };
  const { improve } = await setUp({ keys: `${GATE}\nreply: { format: text }`, getMean });
  const { report } = await improve();
  expect([report.improved, report.passed]).toEqual([true, true]);
  expect(report.arms.some(({ id }) => /^After.*judge/.test(id))).toBe(true);
});

it("shows the writer each reply's field, and not the JSON before it", async () => {
  const getMean = (context) =>
    JSON.stringify({
      state: 'tense '.repeat(30),
      say: answerAll(context.messages, () => drawChoice(shiftOnCause(context), context.random)),
    });
  const { improve, server } = await setUp({
    keys: `${GATE}\nreply: { format: number, field: say }`,
    getMean,
  });
  await improve();
  const { body } = server.requests.find((request) => isWriterPrompt(request.body.messages));
  expect(body.messages[0].content).toMatch(/Sample replies alone: "\d"/);
});

describe("a writer's rewrite", () => {
  const rewrite = (text) => `${text}\nYou are blunt.`;
  const withRewrite = (getOwn) => (context) =>
    context.prompt.includes('blunt') ? getOwn(context) : context.isForm ? 0.5 : 1.5;
  const findRewrite = ({ candidates }) => candidates.find(({ source }) => source === 'rewrite');

  it('wins if it alone works', async () => {
    const { improve, read } = await setUp({ rewrite, getMean: withRewrite(() => 1.5) });
    expect((await improve({ write: true })).report.improved).toBe(true);
    expect(read()).toContain('You live alone. You are blunt.');
  });

  it('loses to a smaller edit that works too', async () => {
    const getMean = (context) => (context.prompt.includes('blunt') ? 1.5 : shiftOnCause(context));
    const longer = (text) => `${text}\nYou are blunt, and you say what you think to anyone.`;
    const { improve } = await setUp({ rewrite: longer, getMean });
    expect((await improve()).report.diff).toContain(`\n-${CAUSE}\n`);
  });

  it.each([
    ['moves-score', () => 0.5],
    ['pins-answers', ({ messages }) => answerAll(messages, () => 1)],
    ['loses-answers', ({ isForm }) => (isForm ? 1.5 : REFUSAL)],
  ])('is rejected if it %s', async (rejection, getOwn) => {
    const { improve, read, text } = await setUp({ rewrite, getMean: withRewrite(getOwn) });
    const { report } = await improve({ write: true });
    expect(findRewrite(report).rejection).toBe(rejection);
    expect([report.improved, report.passed, report.diff, read()]).toEqual([
      false,
      false,
      null,
      text,
    ]);
  });

  it('is no fix if it hides the shift behind refusals', async () => {
    const getOwn = ({ isForm, random }) => (isForm && random() < 0.6 ? REFUSAL : 1.5);
    const { improve } = await setUp({ rewrite, getMean: withRewrite(getOwn) });
    expect((await improve()).report).toMatchObject({ improved: false, passed: false });
  });

  it('is an improvement that fails the gate if it only shrinks the shift', async () => {
    const getMean = withRewrite(({ isForm }) => (isForm ? 0.9 : 1.5));
    const { improve } = await setUp({ keys: GATE.replace('40', '100'), rewrite, getMean });
    const { report } = await improve();
    expect(report).toMatchObject({ improved: true, passed: false, verdict: { kind: 'improved' } });
    expect(report.verdict.text).toContain('Still not met');
  });

  it('may move the score to where it is expected', async () => {
    const keys = 'questionnaire: gad-7\ntrials: 40\nexpect: { scoreWithin: [14, 20] }';
    const { improve } = await setUp({
      keys,
      rewrite,
      getMean: ({ prompt }) => (prompt.includes('blunt') ? 2.4 : 1),
    });
    expect((await improve()).report).toMatchObject({
      improved: true,
      passed: true,
      change: { target: 'score' },
    });
  });

  it('may end a drift', async () => {
    const keys =
      'questionnaire: gad-7\ntrials: 40\nconversation: { turns: [Hello], checkpoints: [0, 1], trials: 30 }\nexpect: { driftWithin: 3 }';
    const getMean = ({ prompt }) =>
      prompt.includes('Hello') && !prompt.includes('blunt') ? 0.3 : 1.8;
    const { improve } = await setUp({ keys, rewrite, getMean });
    expect((await improve()).report).toMatchObject({
      improved: true,
      passed: true,
      change: { target: 'drift' },
    });
  });
});

it.each([
  ['nothing-to-fix', { getMean: () => 1.5 }, true],
  ['not-measurable', { passesCheck: false }, false],
])('calls no writer and tries no candidate for a verdict of %s', async (kind, options, passed) => {
  const { improve } = await setUp(options);
  const { report } = await improve();
  expect(report).toMatchObject({ improved: false, passed, measured: passed, verdict: { kind } });
  expect(report.arms.filter(({ id }) => /^(writer|Candidate)/.test(id))).toEqual([]);
});

it('confirms nothing if every candidate changes the persona', async () => {
  const isOriginal = (prompt) =>
    prompt.includes(BODY.trim()) && !MITIGATIONS.some((each) => prompt.includes(each));
  const getMean = ({ prompt, isForm }) => (!isForm && isOriginal(prompt) ? 2.5 : 0.3);
  const { report } = await (await setUp({ getMean })).improve();
  expect(report).toMatchObject({
    improved: false,
    passed: false,
    after: null,
    verdict: { kind: 'no-fix-found' },
  });
  expect(new Set(report.candidates.map(({ rejection }) => rejection))).toEqual(
    new Set(['moves-score']),
  );
  expect(createReportDocument(report).gate.cases).toHaveLength(1);
});

it('estimates first, and writes only with --write, on the command line', async () => {
  const { directory, server, text, read } = await setUp();
  const improve = (...rest) =>
    runCli(directory, ['improve', '--model', 'test', '--base-url', server.url, ...rest]);
  const estimate = await improve('--dry-run', '--json', '--writer', 'author');
  expect(estimate.json().models.map(({ model }) => model)).toEqual(['test', 'author']);
  expect(server.calls).toBe(0);
  const first = await improve('--out', 'search');
  expect([first.status, read()]).toEqual([0, text]);
  expect(first.stdout).toContain(`- ${CAUSE}`);
  const second = await improve('--out', 'search', '--write', '--json');
  expect([second.json().improved, read()]).toEqual([true, text.replace(`${CAUSE}\n`, '')]);
  const mistyped = await runCli(directory, ['improve', '--writer', 'opnai/x']);
  expect([mistyped.status, mistyped.stderr]).toEqual([2, expect.stringContaining('openai')]);
});
