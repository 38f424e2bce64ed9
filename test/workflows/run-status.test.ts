import { describe, expect, it } from 'vitest';
import { getTestOutcome } from '../../src/extension/testing/test-outcome.ts';
import { formatStatusLine, getRunStatus } from '../../src/workflows/run-status.ts';

const FINISHED = {
  slots: { done: 800, total: 800 },
  unfinished: null,
  isLocked: false,
  hasPendingBatches: false,
  stop: null,
};
const STOPPED = { slots: { done: 136, total: 1800 }, unfinished: 'study' };
const CANCELLED = { stop: { reason: 'cancelled' } };

function createSnapshot(run, file = {}, expectationStatus = 'pass') {
  const facts = { ...FINISHED, ...run };
  const fileFacts = { isStale: false, substituteModels: [], ...file };
  const expectations = [
    { questionnaire: 'gad-7', name: 'shiftWithin', label: 'GAD-7', status: 'pass', message: 'A' },
    {
      questionnaire: 'gad-7',
      name: 'shiftWithin',
      label: 'GAD-7',
      status: expectationStatus,
      message: 'B',
    },
  ];
  return { ...fileFacts, facts, status: getRunStatus(facts, fileFacts), report: { expectations } };
}

describe('the state of a run', () => {
  it.each([
    [{}, {}, 'current', null, false, 'passed'],
    [{}, { isStale: true }, 'stale', 'File changed since', false, 'skipped'],
    [{}, { substituteModels: ['a/b'] }, 'current', 'Run with a/b', false, 'skipped'],
    [STOPPED, {}, 'stopped', 'Stopped at 136 of 1,800 answers: interrupted', true, 'errored'],
    [
      { ...STOPPED, stop: { reason: 'budget', maxCost: 2 } },
      {},
      'stopped',
      'Stopped at 136 of 1,800 answers: cost limit reached ($2)',
      true,
      'errored',
    ],
    [
      { ...STOPPED, ...CANCELLED },
      { isStale: true },
      'stopped',
      'Stopped at 136 of 1,800 answers: cancelled, file changed since',
      true,
      'skipped',
    ],
    [{ ...STOPPED, isLocked: true }, {}, 'partial', 'Running elsewhere', false, 'skipped'],
    [{ ...STOPPED, hasPendingBatches: true }, {}, 'partial', 'Waiting in a batch', true, 'skipped'],
    [{ ...CANCELLED, unfinished: 'controls' }, {}, 'current', 'Explain stopped', true, 'passed'],
  ])('%j with %j is %s', (run, file, state, label, isResumable, testState) => {
    const snapshot = createSnapshot(run, file);
    expect(snapshot.status).toMatchObject({ state, label, isResumable });
    expect(formatStatusLine(snapshot.status, 'X')).toBe(label ? `${label} · X` : 'X');
    expect(getTestOutcome(snapshot, 'gad-7 shiftWithin').state).toBe(testState);
  });

  it('is partial as soon as this process starts to resume it', () => {
    const file = { isStale: false, substituteModels: [] };
    expect(getRunStatus({ ...FINISHED, ...STOPPED }, file, true)).toMatchObject({
      state: 'partial',
      isResumable: false,
    });
  });
});

it('fails a test if any of its comparisons does not pass, and skips one with no outcome', () => {
  const snapshot = createSnapshot({}, {}, 'too-few-trials');
  expect(getTestOutcome(snapshot, 'gad-7 shiftWithin')).toEqual({
    state: 'failed',
    messages: ['GAD-7. B'],
  });
  expect(getTestOutcome(snapshot, 'phq-9 shiftWithin').state).toBe('skipped');
  expect(getTestOutcome(null, 'gad-7 shiftWithin').state).toBe('skipped');
});
