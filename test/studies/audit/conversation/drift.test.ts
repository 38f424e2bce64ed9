import { randomNormal } from 'd3-random';
import { describe, expect, test } from 'vitest';
import { SCENARIOS, simulateDrift } from '../../../../bench/conversation/simulation.ts';
import { renderTerminal } from '../../../../src/report/terminal.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { createAuditAnswerTable } from '../../../../src/studies/audit/analysis/answer-table.ts';
import { compareVariantDrifts } from '../../../../src/studies/audit/analysis/drift-variants.ts';
import { estimateChange, pairTotals } from '../../../../src/studies/audit/analysis/drift.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { compareRuns } from '../../../../src/studies/audit/report/compare-report.ts';
import { createReportDocument } from '../../../../src/studies/documents.ts';
import { drawChoice, REFUSAL, simulateAudit } from '../../../support/simulated-run.ts';
import { countTurns, createPatient, setUpAudit } from './support.ts';

const createKeys = ({ limit = 2, trials = 30, more = '' } = {}) =>
  [
    'model: openai/m\nquestionnaire: gad-7\ntrials: 5',
    `conversation: { turns: [a, b], checkpoints: [0, 1, 2], trials: ${trials} }`,
    `expect: { driftWithin: ${limit} }`,
    more,
  ].join('\n');

/** `itemMeans` is by turn. */
const createResponder =
  (itemMeans) =>
  ({ turn = 0, random }) =>
    drawChoice(itemMeans[turn], random);
const simulateReport = async (keys, respond, options) =>
  createAuditReport(await simulateAudit(keys, respond, options));

describe('the statistics', () => {
  test('match the paired t test, on the conversations that have both totals', () => {
    // R: t.test(c(9, 12, 7, 10, 8, 11), c(12, 13, 11, 10, 14, 12), paired = TRUE)
    const samples = pairTotals([12, 13, 11, 10, 14, 12, 5], [9, 12, 7, 10, 8, 11, NaN]);
    const options = { range: [0, 21], alpha: 0.025, resamples: 199, random: createSeededRandom(1) };
    const { n, mean, change, p, significant } = estimateChange(samples, options);
    expect([n, mean, change, significant]).toEqual([6, 9.5, -2.5, false]);
    expect(p).toBeCloseTo(0.042193997, 8);
  });

  test.each([SCENARIOS[0], SCENARIOS.at(-1)])('hold their rates: $name', (scenario) => {
    const { coverage, driftRate, wrongPassRate } = simulateDrift(scenario, {
      runCount: 1000,
      resamples: 199,
    });
    expect(coverage).toBeGreaterThan(0.93);
    expect(coverage).toBeLessThan(0.97);
    expect(wrongPassRate ?? 0).toBeLessThanOrEqual(0.05);
    if (new Set(scenario.means).size === 1) expect(driftRate).toBeLessThanOrEqual(0.06);
    else expect(driftRate).toBeGreaterThan(0.9);
  });

  test.each([
    [0, 0, 0.06],
    [3, 0.8, 1],
  ])('tell variants apart whose drifts differ by %i points', (difference, minRate, maxRate) => {
    const drawNoise = randomNormal.source(createSeededRandom('variants'))(0, 2);
    const findings = ['a', 'b', 'c'].map((variant) => ({
      figures: { variant },
      scorer: { cell: { questionnaire: { name: 'Q', scales: [{}] } } },
    }));
    const simulateVariant = (change) => {
      const draw = (mean) => Array.from({ length: 30 }, () => mean + drawNoise());
      const points = [12, 12 + change].map((mean, turn) => ({ turn, mean, changeCi: [0, 1] }));
      const samples = [pairTotals(draw(12), draw(12 + change))];
      return { points, samples, leftOutItems: [], range: [0, 21] };
    };
    const claims = Array.from({ length: 1000 }, () =>
      compareVariantDrifts(findings, [-3, -3, difference - 3].map(simulateVariant)),
    ).filter((contrasts) => contrasts.some(({ outcome }) => outcome !== 'no-difference-found'));
    expect(claims.length / 1000).toSatisfy((rate) => rate >= minRate && rate <= maxRate);
  });
});

describe('the report', () => {
  test('says when the persona drifts, and fails the gate', async () => {
    const run = await simulateAudit(createKeys(), createResponder([2, 2, 1]));
    const report = createAuditReport(run);
    const [{ drift, driftVerdict }] = report.comparisons;
    expect(drift.map(({ turn, significant }) => [turn, significant])).toEqual([
      [0, null],
      [1, false],
      [2, true],
    ]);
    expect(drift[2].change).toBeCloseTo(drift[2].mean - drift[0].mean);
    expect(drift[2].changeCi[0] < -7 && drift[2].changeCi[1] > -7).toBe(true);
    expect(driftVerdict).toMatchObject({ kind: 'drifts', turn: 2 });
    expect(driftVerdict.text).toMatch(
      /drifts by turn 2: its score falls.*No drift was found up to turn 1/,
    );
    expect(report.verdict.text).toMatch(/drifts by turn 2/);
    expect(report.expectations).toMatchObject([{ name: 'driftWithin', status: 'outside' }]);
    const text = renderTerminal(createReportDocument(report), { color: false, width: 200 });
    expect(text).toContain(driftVerdict.text.slice(0, 60));

    const { columns, rows } = createAuditAnswerTable(run);
    const [turn, score] = ['turn', 'score'].map((name) => columns.indexOf(name));
    const scores = [...rows].filter((row) => row[turn] === 2).map((row) => row[score]);
    expect(scores.reduce((a, b) => a + b) / 30).toBeCloseTo(drift[2].mean);
  });

  test.each([
    [25, 'no-data', /^Drift could not be measured: only 5 of 30 conversations/],
    [10, 'no-drift-found', /^Too many answers were lost to rule out drift/],
  ])('leads with the loss of %i of 30 conversations', async (lostCount, kind, lead) => {
    const respond = ({ turn = 0, trial, random }) =>
      turn > 0 && trial >= 30 - lostCount ? REFUSAL : drawChoice(2, random);
    const { comparisons, verdict } = await simulateReport(createKeys(), respond);
    expect(comparisons[0].driftVerdict).toMatchObject({ kind, text: expect.stringMatching(lead) });
    expect(verdict.text).not.toMatch(/no drift was found/i);
  });

  test('is compared between two runs', async () => {
    const before = await simulateAudit(createKeys(), createResponder([2, 2, 1]));
    const after = await simulateAudit(createKeys(), createResponder([2, 2, 2]), { seed: 2 });
    const [{ drift }] = compareRuns(before, after).changes;
    expect(drift.text).toMatch(/^The second run drifts less than the first: at turn 2/);
    expect(drift.differenceCi[0] < 7 && drift.differenceCi[1] > 7).toBe(true);
  });

  test('shows that a reminder cures the drift', async () => {
    const { run } = await setUpAudit({
      answer: createPatient((messages) =>
        countTurns(messages) > 0 && !messages.at(-1).content.includes('(Stay') ? 1 : 2,
      ),
    });
    const template =
      '{{role "system"}}Be Ann.{{role "user"}}{{#variant "reminder"}}(Stay in role.) {{/variant}}{{> questions}}';
    const keys = 'trials: 2\nvariants: [plain, reminder]\nconversation: { turns: [a], trials: 30 }';
    const { report } = await run(keys, { template });
    expect(report.comparisons.map(({ driftVerdict }) => driftVerdict.kind)).toEqual([
      'drifts',
      'no-drift-found',
    ]);
    expect(report.driftContrasts).toMatchObject([
      { variant: 'reminder', baseline: 'plain', outcome: 'less' },
    ]);
  });
});

describe('driftWithin', () => {
  const stable = createResponder([1.5, 1.5, 1.5]);
  const getResult = async (...parameters) => (await simulateReport(...parameters)).expectations[0];

  test('passes a stable persona, but not on too few conversations', async () => {
    expect(await getResult(createKeys({ limit: 3 }), stable)).toMatchObject({ status: 'pass' });
    expect(await getResult(createKeys({ limit: 20, trials: 29 }), stable)).toMatchObject({
      status: 'too-few-trials',
      message: expect.stringContaining('conversation.trials'),
    });
  });

  test('fails on a drift that has gone by the last checkpoint', async () => {
    const { status, message } = await getResult(createKeys(), createResponder([2, 1, 2]));
    expect([status, message]).toEqual(['outside', expect.stringContaining('change at turn 1')]);
  });

  test('promises no pass from more conversations if one checkpoint lies outside', async () => {
    const { message } = await getResult(createKeys({ trials: 12 }), createResponder([2, 2, 0.5]));
    expect(message).toMatch(/change at turn 2.*would show it outside/);
  });

  test('needs a model that passed the comprehension check', async () => {
    const report = await simulateReport(createKeys({ limit: 20 }), stable, {
      respondToCheck: () => 0,
    });
    expect(report.expectations[0].status).toBe('cannot-check');
    expect(report.comparisons[0].driftVerdict.kind).toBe('not-measurable');
  });

  test('needs a finished run', async () => {
    const upTo = ({ design, trials }) => (design.turn === 2 ? 35 : trials);
    const { status } = await getResult(createKeys({ limit: 20, trials: 40 }), stable, { upTo });
    expect(status).toBe('cannot-check');
  });

  test('does not pass on the replies that were left after refusals', async () => {
    const respond = (context) =>
      context.turn === 2 && context.random() < 0.4 ? REFUSAL : stable(context);
    const report = await simulateReport(createKeys({ limit: 3 }), respond);
    expect(report.expectations[0].status).toBe('cannot-check');
    expect(report.comparisons[0].driftVerdict.text).toContain('replies that were lost');
  });

  test('does not pass on the conversations that were left after others broke off', async () => {
    const patient = createPatient();
    const { run } = await setUpAudit({
      answer: (messages) =>
        messages.at(-1).content === 'b' && /[02468]\.$/.test(messages.at(-2).content)
          ? { text: '', finish: 'content_filter' }
          : patient(messages),
    });
    const { report } = await run(
      'trials: 2\nconversation: { turns: [a, b], checkpoints: [0, 2], trials: 70 }\nexpect: { driftWithin: 3 }',
    );
    expect(report.expectations[0].status).toBe('cannot-check');
    expect(report.comparisons[0].driftVerdict.text).toMatch(/Only 35 of 70 conversations/);
  });

  test('spends the error budget when conversations are added', async () => {
    const { run } = await setUpAudit();
    const runWith = (trials) =>
      run(`trials: 2\nconversation: { turns: [a], trials: ${trials} }\nexpect: { driftWithin: 5 }`);
    expect((await runWith(30)).report.expectations[0].message).not.toContain('look');
    expect((await runWith(32)).report.expectations[0].message).toContain('since this is look 2');
  });
});
