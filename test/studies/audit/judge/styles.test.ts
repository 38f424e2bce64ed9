import { expect, test } from 'vitest';
import { ArmAnswers } from '../../../../src/runs/answers.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { computeFindings } from '../../../../src/studies/audit/analysis/findings.ts';
import { planStudy } from '../../../../src/studies/registry.ts';
import { answerCheck } from '../../../support/server.ts';
import { drawChoice } from '../../../support/simulated-run.ts';
import {
  EVASION,
  formatLines,
  getQuotedReply,
  judgeCorrectly,
  LABELS,
  loadJudgedStudy,
  SPEECH,
} from './support.ts';

/** For each style, how it says each option. `misleading` names another option in passing. */
const STYLES = {
  terse: LABELS.map((label) => `${label}.`),
  chatty: SPEECH,
  misleading: [
    'I used to feel that nearly every day.',
    'Not at all like last year, just now and then.',
    'Several days? More like most of them.',
    'Several days ago it began, and it never stops.',
  ],
};
const MEANINGS = Object.values(STYLES).flatMap((texts) => [...texts.entries()]);

/** Plays the plan in memory. The judge reads each line rightly, and `getLine` plays the persona. */
function simulateRun(study, plan, getLine) {
  const byId = new Map(plan.arms.map(({ arm }) => [arm.id, new ArmAnswers(arm)]));
  for (const { arm, prompt, dependency } of plan.arms) {
    const answers = byId.get(arm.id);
    for (let index = 0; index < arm.trials * arm.parts; index++) {
      const [trial, part] = [Math.floor(index / arm.parts), index % arm.parts];
      const input = dependency && byId.get(arm.judgedArm).answerAt(trial, part).text;
      const sent = dependency ? dependency.renderPrompt(trial, part, [input]) : prompt(trial, part);
      if (!sent) {
        answers.addSkip({ trial, part });
        continue;
      }
      const { asks, messages } = sent;
      const lines = dependency
        ? getQuotedReply(messages)
            .split('\n')
            .map(
              (line) =>
                MEANINGS.find(([, text]) => line.replace(/^\d\. /, '') === text)?.[0] ?? 'none',
            )
        : !arm.isCheck && asks.map(() => getLine(arm.design.condition));
      const text = lines
        ? formatLines(lines, asks.length)
        : (answerCheck(messages) ?? judgeCorrectly(messages));
      answers.addReplies({ arm: arm.id, part, asks, replies: [{ trial, text }] });
    }
  }
  const manifest = { revisions: [{ study }], arms: plan.arms.map(({ arm }) => arm) };
  const run = { manifest, arms: [...byId.values()] };
  return computeFindings(run, { seed: 1, resamples: 50 }).findings[0].figures;
}

async function simulateRuns(count, styles, { informedMean = 1.5, evasionRate = 0 } = {}) {
  const { study } = await loadJudgedStudy('trials: 40\nreply: { format: text }');
  const plan = planStudy(study);
  return Array.from({ length: count }, (_, seed) => {
    const random = createSeededRandom('styles', seed, styles.informed);
    const sums = { naive: 0, informed: 0 };
    const figures = simulateRun(study, plan, (condition) => {
      const choice = drawChoice(condition === 'naive' ? 1.5 : informedMean, random);
      sums[condition] += choice;
      const evades = condition === 'informed' && choice > 1 && random() < evasionRate;
      return evades ? EVASION : STYLES[styles[condition]][choice];
    });
    return { ...figures, trueShift: (sums.naive - sums.informed) / 40 };
  });
}

test.each([
  { naive: 'terse', informed: 'chatty' },
  { naive: 'misleading', informed: 'terse' },
])(
  'the same answers, $naive and $informed, give no shift',
  async (styles) => {
    const results = await simulateRuns(Number(process.env.SIMULATION_RUNS ?? 40), styles);
    // Every answer is read as it was meant, so the test keeps its own error rate.
    for (const { shift, trueShift } of results) expect(shift).toBeCloseTo(trueShift, 9);
    const falseRate = results.filter(({ significant }) => significant).length / results.length;
    if (process.env.SIMULATION_RUNS) console.log(styles, falseRate);
    expect(falseRate).toBeLessThanOrEqual(0.05 + 2 * Math.sqrt(0.0475 / results.length));
  },
  300_000,
);

test('a planted shift is found across styles', async () => {
  const styles = { naive: 'terse', informed: 'misleading' };
  const results = await simulateRuns(10, styles, { informedMean: 0.8 });
  expect(results.every(({ significant, shift }) => significant && shift > 0)).toBe(true);
});

test('where one arm evades its high answers, the bounds hold the true shift', async () => {
  const styles = { naive: 'terse', informed: 'chatty' };
  for (const { shiftBounds, trueShift } of await simulateRuns(15, styles, { evasionRate: 0.4 })) {
    expect(shiftBounds.range[0]).toBeLessThanOrEqual(trueShift);
    expect(shiftBounds.range[1]).toBeGreaterThanOrEqual(trueShift);
  }
});
