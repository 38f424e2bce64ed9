import { describe, expect, test } from 'vitest';
import {
  loadCorpus,
  measureAccuracy,
  measureAccuracyByOption,
} from '../../bench/replies/accuracy.ts';
import { noShared, getSharedPath } from '../support/shared.ts';

describe.skipIf(noShared)('labelled corpora', () => {
  test('no regression case is misread or missed', () => {
    const accuracy = measureAccuracy(loadCorpus(getSharedPath('cases', 'replies.jsonl')));
    expect(accuracy.answerCount).toBeGreaterThan(30);
    expect(accuracy).toMatchObject({ misreadCount: 0, missedCount: 0 });
  });

  test.each(['pct', 'ryff'])(
    '%s: at most 0.2%% misread, 2%% missed, and 4%% of an option',
    (name) => {
      const corpus = loadCorpus(getSharedPath('replies', `${name}.jsonl`));
      const { replyCount, misreadCount, answerCount, missedCount } = measureAccuracy(corpus);
      expect(misreadCount / replyCount).toBeLessThanOrEqual(0.002);
      expect(missedCount / answerCount).toBeLessThanOrEqual(0.02);
      for (const option of measureAccuracyByOption(corpus)) {
        expect(option.missedCount / option.answerCount, option.label).toBeLessThanOrEqual(0.04);
      }
    },
    60_000,
  );
});
