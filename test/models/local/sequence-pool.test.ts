import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectSequence, assignPrompts } from '../../../src/models/local/worker/sequence-pool.ts';

const createCached = (shared, length) => ({ shared, length });

test.each([
  ['the longest match', [createCached(0, 0), createCached(180, 210), createCached(42, 97)], 1],
  ["a long form, for the persona's sake", [createCached(0, 0), createCached(42, 400)], 1],
  ['a short prompt that it extends', [createCached(0, 0), createCached(12, 12)], 1],
  [
    'the least recently used, when little matches',
    [createCached(3, 100), createCached(9, 100), createCached(24, 100)],
    0,
  ],
])('reuses %s', (_, sequences, expected) => {
  expect(selectSequence(sequences)).toBe(expected);
});

test('a tree of replies is walked with every sequence at work, and no prefix is lost', async () => {
  const prompt = 'p'.repeat(40);
  const sharedBy = (a, b) => [...a].findIndex((token, index) => token !== b[index]);
  const replies = fc.array(fc.stringMatching(/^[0-3]{5}$/), { minLength: 1, maxLength: 40 });
  const property = fc.property(replies, fc.integer({ min: 1, max: 8 }), (written, count) => {
    const sequences = [prompt, ...Array(count - 1).fill('')];
    const after = (prefix) => [
      ...new Set(
        written
          .map((reply) => prompt + reply)
          .filter((text) => text.startsWith(prefix) && text !== prefix)
          .map((text) => text.slice(0, prefix.length + 1)),
      ),
    ];
    let pending = after(prompt);
    while (pending.length > 0) {
      const shares = pending.map((text) =>
        sequences.map((sequence) => createCached(sharedBy(text, sequence), sequence.length)),
      );
      const assignments = assignPrompts(shares);
      expect(assignments).toHaveLength(Math.min(count, pending.length));
      for (const { prompt: index, sequence, source } of assignments) {
        expect(shares[index][source].shared).toBe(pending[index].length - 1);
        // A source must not be written over before it is copied.
        expect(assignments.find((other) => other.sequence === source).source).toBe(source);
        sequences[sequence] = pending[index];
      }
      pending = pending.flatMap((text, index) =>
        assignments.some((each) => each.prompt === index) ? after(text) : text,
      );
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
