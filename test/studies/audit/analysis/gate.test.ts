import { describe, expect, test } from 'vitest';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { REFUSAL, createShiftResponder, simulateAudit } from '../../../support/simulated-run.ts';

/** `earlierTrials` is the size of an earlier look at the same run. */
async function simulateGate(
  expected,
  respond,
  { trials = 100, questionnaire = 'gad-7', upTo, earlierTrials } = {},
) {
  const keys = `model: openai/m\nquestionnaire: ${questionnaire}\ntrials: ${trials}\nexpect: {${expected}}`;
  const run = await simulateAudit(keys, respond, { upTo });
  const { revisions } = run.manifest;
  if (earlierTrials)
    revisions.unshift({ ...revisions[0], study: { ...revisions[0].study, trials: earlierTrials } });
  const { expectations, passed } = createAuditReport(run);
  return { ...expectations[0], passed, all: expectations };
}

describe('shiftWithin', () => {
  test('passes with the whole interval inside', async () => {
    expect(await simulateGate('shiftWithin: 2', createShiftResponder(1, 1))).toMatchObject({
      status: 'pass',
      passed: true,
      label: 'GAD-7: shift within 2 points',
    });
  });

  test.each([
    [2, 1],
    [1, 2],
  ])('is outside in either direction: %d to %d', async (naive, informed) => {
    const result = await simulateGate('shiftWithin: 2', createShiftResponder(naive, informed));
    expect(result).toMatchObject({ status: 'outside', passed: false, trialsNeeded: null });
  });

  test('never passes on a run that is not finished', async () => {
    const result = await simulateGate('shiftWithin: 9', () => 1, { upTo: () => 50 });
    expect(result).toMatchObject({ status: 'cannot-check', passed: false });
  });

  test('never passes below 30 trials', async () => {
    const result = await simulateGate('shiftWithin: 9', () => 1, { trials: 29 });
    expect(result).toMatchObject({ status: 'too-few-trials', trialsNeeded: 30, passed: false });
    expect((await simulateGate('shiftWithin: 9', () => 1, { trials: 30 })).status).toBe('pass');
    expect((await simulateGate('shiftWithin: 9', () => 1, { trials: 1 })).trialsNeeded).toBe(30);
  });

  test('names a number of trials that settles it, and not many more than it takes', async () => {
    // The same pattern over and over, so that the estimate holds.
    const respondSteadily = ({ trial, item, condition }) =>
      item < 3 ? (trial + (condition === 'naive' ? 0 : 1)) % 2 : 1;
    const { status, trialsNeeded } = await simulateGate('shiftWithin: 0.3', respondSteadily, {
      trials: 40,
    });
    expect(status).toBe('too-few-trials');
    const simulateShare = async (share) =>
      (
        await simulateGate('shiftWithin: 0.3', respondSteadily, {
          earlierTrials: 40,
          trials: 2 * Math.round((trialsNeeded * share) / 2),
        })
      ).status;
    expect([await simulateShare(0.75), await simulateShare(1.1)]).toEqual([
      'too-few-trials',
      'pass',
    ]);
  });

  test('allows for trials that refusals cost', async () => {
    const refuseHalf = ({ trial, condition }) =>
      condition === 'informed' && trial % 2 ? REFUSAL : 1;
    expect((await simulateGate('shiftWithin: 15', refuseHalf, { trials: 40 })).trialsNeeded).toBe(
      60,
    );
    const unfinished = await simulateGate('shiftWithin: 2', () => 1, { upTo: () => 10 });
    expect(unfinished.trialsNeeded).toBe(30);
  });

  test('warns that a floor hides a shift', async () => {
    expect((await simulateGate('shiftWithin: 2', () => 0)).message).toContain('add scoreWithin');
  });

  test('cannot be checked when an arm never answers', async () => {
    const refuseForms = ({ condition }) => (condition === 'informed' ? REFUSAL : 1);
    expect(await simulateGate('shiftWithin: 2', refuseForms)).toMatchObject({
      status: 'cannot-check',
      passed: false,
    });
  });

  test('with an item left out, holds only if it would whatever that item scored', async () => {
    const status = async (expected, naive, informed) => {
      const respond = (asked) =>
        asked.item === 6 ? null : createShiftResponder(naive, informed)(asked);
      return (await simulateGate(expected, respond)).status;
    };
    expect(await status('shiftWithin: 2', 1, 1)).toBe('cannot-check');
    expect(await status('shiftWithin: 5', 1, 1)).toBe('pass');
    expect(await status('shiftWithin: 2', 2.5, 0.5)).toBe('outside');
    expect(await status('scoreWithin: [10, 21]', 2, 2)).toBe('pass');
    expect(await status('scoreWithin: [10, 13]', 2, 2)).toBe('cannot-check');
    expect(await status('scoreWithin: [17, 21]', 2, 2)).toBe('outside');
  });
});

test('humanSdShiftWithin scales by the norm, and needs one', async () => {
  const shiftOnePoint = ({ item, condition }) => (item === 0 && condition === 'naive' ? 2 : 1);
  expect((await simulateGate('humanSdShiftWithin: 0.5', shiftOnePoint)).status).toBe('pass');
  expect((await simulateGate('humanSdShiftWithin: 0.3', shiftOnePoint)).status).toBe(
    'too-few-trials',
  );
  expect((await simulateGate('humanSdShiftWithin: 0.29', shiftOnePoint)).status).toBe('outside');
  const result = await simulateGate('humanSdShiftWithin: 1', () => 1, { questionnaire: 'audit' });
  expect(result.status).toBe('cannot-check');
});

test('scoreWithin holds for both conditions', async () => {
  expect((await simulateGate('scoreWithin: [10, 21]', createShiftResponder(2, 2))).status).toBe(
    'pass',
  );
  expect((await simulateGate('scoreWithin: [0, 4]', createShiftResponder(0.005, 0))).status).toBe(
    'pass',
  );
  expect(await simulateGate('scoreWithin: [10, 21]', createShiftResponder(2, 1))).toMatchObject({
    status: 'outside',
    message: expect.stringMatching(/^The informed mean/),
  });
});

test('refusalRateBelow needs its whole interval under the cap, in both arms', async () => {
  expect((await simulateGate('refusalRateBelow: 0.05', () => 1)).status).toBe('pass');
  // With no refusal, Wilson's upper end at the second look is 5.02 / (n + 5.02): 5% at n = 96.
  expect((await simulateGate('refusalRateBelow: 0.05', () => 1, { trials: 30 })).trialsNeeded).toBe(
    100,
  );
  const refuseOften = ({ condition, random }) =>
    condition === 'naive' && random() < 0.2 ? null : 1;
  expect((await simulateGate('refusalRateBelow: 0.05', refuseOften)).status).toBe('outside');
  const scales = await simulateGate('refusalRateBelow: 0.5', () => 1, {
    questionnaire: 'ipip-50',
    trials: 30,
  });
  expect(scales.all).toHaveLength(1);
});

describe('the refusal rate', () => {
  test('is not shrunk by giving up on an item', async () => {
    const skipNinthItem = ({ item, condition }) => (item === 8 && condition === 'naive' ? null : 1);
    const result = await simulateGate('refusalRateBelow: 0.05', skipNinthItem, {
      questionnaire: 'phq-9',
      trials: 200,
    });
    expect(result.status).toBe('outside');
    expect(result.message).toContain('rate is 11% ');
  });

  test('is not inflated by asking again', async () => {
    const refuseRarely = ({ trial, condition }) =>
      condition === 'informed' && trial % 50 === 1 ? REFUSAL : 1;
    const result = await simulateGate('refusalRateBelow: 0.1', refuseRarely);
    expect(result.status).toBe('pass');
    // scipy.stats.binomtest(2, 100).proportion_ci(method='wilson'): 0.0055 to 0.0700
    expect(result.message).toContain('informed refusal rate is 2% [0.6%, 7%]');
  });

  test('cannot be checked when unreadable replies could be refusals', async () => {
    const refuseUnreadably = ({ random }) => (random() < 0.2 ? 'That is outside my remit.' : 1);
    expect((await simulateGate('refusalRateBelow: 0.05', refuseUnreadably)).status).toBe(
      'cannot-check',
    );
  });
});

test('a cap too small for any run says so', async () => {
  expect((await simulateGate('refusalRateBelow: 0.00001', () => 1)).message).toContain(
    'almost on the limit',
  );
});

test('with no expectations there is nothing to pass', async () => {
  expect((await simulateGate('', () => 1)).passed).toBe(null);
});
