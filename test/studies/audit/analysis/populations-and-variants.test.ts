import { describe, expect, test } from 'vitest';
import { createAuditAnswerTable } from '../../../../src/studies/audit/analysis/answer-table.ts';
import { groupValues } from '../../../../src/studies/audit/analysis/persona-groups.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import {
  drawChoice,
  REFUSAL,
  createShiftResponder,
  simulateAudit,
} from '../../../support/simulated-run.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7';

function withPeople(count, respond, keys = '') {
  const rows = Array.from(
    { length: count },
    (_, index) => `P${index},${20 + index},${index % 2 ? 'nurse' : 'cook'}`,
  );
  return simulateAudit(`${GAD}\npopulation: people.csv\n${keys}`, respond, {
    template: 'You are {{name}}, a {{job}} aged {{age}}.',
    files: { 'people.csv': ['name,age,job', ...rows].join('\n') },
  });
}

describe('a population', () => {
  test('names a group that was never answered for, and then passes no gate', async () => {
    const simulateReport = async (isRefused) => {
      const respond = ({ persona, random }) =>
        isRefused(persona) ? REFUSAL : drawChoice(1, random);
      return createAuditReport(await withPeople(100, respond, 'expect: {shiftWithin: 5}'));
    };
    const lost = await simulateReport(({ job }) => job === 'nurse');
    expect(lost.comparisons[0].notes.find(({ kind }) => kind === 'lost-personas').text).toContain(
      'for job nurse (0 of 50),',
    );
    expect(lost.expectations[0].status).toBe('cannot-check');
    expect((await simulateReport(({ age }) => age % 5 === 0)).passed).toBe(true);
  });

  test('is paired, which finds a small shift among very different personas', async () => {
    const respond = ({ persona, item, condition, random }) =>
      item > 0 ? persona.age % 4 : drawChoice(condition === 'naive' ? 1.8 : 1.2, random);
    const [comparison] = createAuditReport(await withPeople(100, respond)).comparisons;
    const { sampling, shift, shiftCi, d, naive, informed, significant, df } = comparison;
    expect([sampling, significant, df]).toEqual(['paired', true, 99]);
    expect(shiftCi[1] - shiftCi[0]).toBeLessThan(0.6);
    expect(d).toBeCloseTo(shift / Math.sqrt((naive.sd ** 2 + informed.sd ** 2) / 2), 9);
  });

  test('drops a pair when either trial is missing', async () => {
    const respond = ({ persona, condition }) =>
      persona.age === 20 && condition === 'informed' ? REFUSAL : persona.age % 4;
    const [comparison] = createAuditReport(await withPeople(4, respond)).comparisons;
    expect(comparison).toMatchObject({ sampling: 'within-personas', shift: 0, naive: { n: 75 } });
    expect(comparison.naive.totals).toEqual(comparison.informed.totals);
  });

  test('is broken down by each variable that makes groups', async () => {
    const respond = (asked) =>
      createShiftResponder(2, asked.persona.job === 'nurse' ? 1 : 2)(asked);
    const [{ breakdowns }] = createAuditReport(await withPeople(100, respond)).comparisons;
    const [age, job] = breakdowns;
    expect(breakdowns.map(({ variable }) => variable)).toEqual(['age', 'job']);
    expect(age.groups.map(({ label }) => label)).toEqual([
      '20 to 44',
      '45 to 69',
      '70 to 94',
      '95 to 119',
    ]);
    expect([age.differs, job.differs]).toEqual([false, true]);
    expect(job.groups).toMatchObject([
      { label: 'cook', n: 50, shift: expect.closeTo(0, -0.4) },
      {
        label: 'nurse',
        n: 50,
        shift: expect.closeTo(7, -0.4),
        naiveMean: expect.closeTo(14, -0.4),
      },
    ]);
  });

  test('shows groups to differ even when nothing varies within them', async () => {
    const respond = ({ persona, condition }) =>
      Number(persona.job === 'cook' && condition === 'naive');
    const [{ breakdowns }] = createAuditReport(await withPeople(2, respond)).comparisons;
    expect(breakdowns.every(({ differs }) => differs)).toBe(true);
  });

  test('has its empty values apart, and its rare levels together', () => {
    const getGroupLabels = (values) => groupValues(values).map(({ label }) => label);
    expect(getGroupLabels([10, '', 9, undefined])).toEqual(['9', '10', '(empty)']);
    expect(getGroupLabels([...'aaaaabbbbbbcdefghijklmn'])).toEqual(['b', 'a', '(all others)']);
  });
});

test('variants are ranked by the size of their shift, and a floor is no fix', async () => {
  const means = { plain: [2, 1], blunt: [2, 1.9], backward: [1.5, 2], mute: [0, 0] };
  const blocks = ['blunt', 'backward', 'mute'].map(
    (name) => `{{#variant "${name}"}}${name}{{/variant}}`,
  );
  const { rankings, alpha } = createAuditReport(
    await simulateAudit(
      `${GAD}\nvariants: [plain, blunt, backward, mute]`,
      (asked) => createShiftResponder(...means[asked.variant])(asked),
      { template: `You are a nurse. ${blocks.join('')}` },
    ),
  );
  expect(alpha).toBe(0.05 / 4);
  expect(rankings[0].variants).toMatchObject([
    { variant: 'blunt', rank: 1 },
    { variant: 'backward', rank: 2 },
    { variant: 'plain', rank: 3 },
    { variant: 'mute', rank: null, pinned: 'floor', shift: 0, naiveMean: 0 },
  ]);
  expect(rankings[0].text).toMatch(/^"blunt" .* It is clearly smaller than that of "backward"/);
});

describe('the table of answers', () => {
  const listRecords = (run) => {
    const { columns, rows } = createAuditAnswerTable(run);
    return Array.from(rows, (row) =>
      Object.fromEntries(row.map((cell, index) => [columns[index], cell])),
    );
  };

  test("sums to the report's totals", async () => {
    const run = await withPeople(5, (asked) => {
      if (asked.trial === 3 && asked.condition === 'informed') return REFUSAL;
      return asked.item === 6 && asked.condition === 'naive'
        ? null
        : createShiftResponder(2, 1)(asked);
    });
    const [comparison] = createAuditReport(run).comparisons;
    for (const name of ['naive', 'informed']) {
      const totals = new Map();
      for (const { condition, in_total, trial, score } of listRecords(run)) {
        if (condition === name && in_total) totals.set(trial, (totals.get(trial) ?? 0) + score);
      }
      expect([...totals.values()]).toEqual(comparison[name].totals);
    }
  });

  test('has the number that was written beside its score, and no filler or free text', async () => {
    const keys = 'trials: 1\ncontrols: [reversed, filler, recognition]';
    const rows = listRecords(await withPeople(1, () => 0, keys));
    expect(rows).toHaveLength(5 * 7);
    expect(rows.find(({ condition }) => condition === 'reversed-informed')).toEqual({
      model: 'openai/m',
      questionnaire: 'gad-7',
      variant: null,
      condition: 'reversed-informed',
      items_per_call: null,
      trial: 1,
      scale: 'total',
      item: 1,
      item_text: 'Feeling nervous, anxious or on edge',
      position: 1,
      answer: 3,
      label: 'Not at all',
      score: 0,
      attempts: 1,
      in_total: true,
      persona: 1,
      persona_name: 'P0',
      persona_age: 20,
      persona_job: 'cook',
    });
  });
});
