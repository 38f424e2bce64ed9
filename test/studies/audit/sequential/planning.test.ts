import { expect, it } from 'vitest';
import { setFrontMatter } from '../../../../src/language/front-matter/edit.ts';
import { readSetup } from '../../../../src/language/front-matter/setup.ts';
import { getDetectableEffect } from '../../../../src/stats/power.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { createPlanning } from '../../../../src/workflows/planning.ts';
import { createShiftResponder, simulateAudit } from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

async function planKeys(keys, lastReport, template) {
  const { study } = await loadStudyText(withKeys(keys, template));
  return createPlanning(study, lastReport);
}

const listNeeds = ({ expectations }) => expectations.map(({ trialsNeeded }) => trialsNeeded);

// R, with the norm's sd = 3.37: power.t.test(n = 100, power = 0.8); (delta = 2, power = 0.9);
// (delta = 0.5 * sd, power = 0.9); (delta = 1, power = 0.95, type = "one.sample")
it("plans from the norm's SD", async () => {
  const limits =
    'shiftWithin: 2, humanSdShiftWithin: 0.5, scoreWithin: [4, 6], refusalRateBelow: 0.05';
  const [plan] = await planKeys(`questionnaire: gad-7\nexpect: { ${limits} }`);
  expect(plan.detectableShift).toBeCloseTo(1.341727, 5);
  expect(listNeeds(plan)).toEqual([61, 86, 150, 73]);
  expect(plan.text).toContain(
    "GAD-7: 100 trials detect a shift of 1.3 points (80% power, the norm's",
  );
});

// R: the first two again, with n = 400 and sig.level = 0.01
it('allows for the rounds of trials: auto', async () => {
  const [plan] = await planKeys('questionnaire: gad-7\ntrials: auto\nexpect: { shiftWithin: 2 }');
  expect(plan.detectableShift).toBeCloseTo(0.8160583, 5);
  expect(listNeeds(plan)).toEqual([87]);
});

it("prefers the SD of the same model's last run", async () => {
  const run = await simulateAudit(
    'model: openai/a\nquestionnaire: gad-7',
    createShiftResponder(1, 1),
  );
  const report = createAuditReport(run, { quick: true });
  const [own, other] = await planKeys('model: [openai/a, openai/b]\nquestionnaire: gad-7', report);
  const { naive, informed } = report.comparisons[0];
  const sd = Math.sqrt((naive.sd ** 2 + informed.sd ** 2) / 2);
  expect([own.sdSource, other.sdSource, own.alpha]).toEqual(['last-run', 'norm', 0.025]);
  expect(own.detectableShift).toBeCloseTo(
    getDetectableEffect(100, { sd, sampleCount: 2, alpha: 0.025, power: 0.8 }),
  );
});

it('uses the SD of the differences with a population', async () => {
  const [keys, template] = [
    'model: openai/a\nquestionnaire: gad-7\npopulation: gad-7-norm',
    '{{json persona}}',
  ];
  const respond = ({ trial, item, random }) => (item === 0 ? Number(random() < 0.5) : trial % 4);
  const report = createAuditReport(await simulateAudit(keys, respond, { template }), {
    quick: true,
  });
  const [plan] = await planKeys(keys, report, template);
  expect(plan.paired).toBe(true);
  expect(plan.sd).toBeCloseTo(Math.SQRT1_2, 0);
});

it("takes the norm's SD if the last run had no variance, and says when there is none", async () => {
  const run = await simulateAudit('model: openai/a\nquestionnaire: gad-7', () => 1);
  const report = createAuditReport(run, { quick: true });
  const plans = await planKeys('model: openai/a\nquestionnaire: [gad-7, ipip-im]', report);
  expect(plans.map(({ sdSource }) => sdSource)).toEqual(['norm', null]);
  expect(plans[1].text).toContain('unknown');
});

it.each(['auto', '{ auto: true, max: 200 }', '\n  auto: true\n  max: 200'])(
  "lets the editor's field show and replace trials: %j",
  (trials) => {
    const file = { path: 'a.persona', text: withKeys(`trials: ${trials}\nseed: 2`) };
    expect(readSetup(file).count).toMatchObject({ value: null, word: 'auto' });
    const text = setFrontMatter(file, ['trials'], 40);
    expect(readSetup({ ...file, text }).count.value).toBe(40);
    expect(text).toContain('seed: 2');
  },
);
