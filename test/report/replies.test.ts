import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { OUTCOMES } from '../../src/models/model.ts';
import { readExcerpt } from '../../src/report/replies/excerpt.ts';
import { openReplies } from '../../src/report/replies/log-builder.ts';
import { createScrollMap, ROW_HEIGHT } from '../../src/report/view/replies/reply-list.tsx';
import { REFUSAL } from '../support/simulated-run.ts';
import { GAD } from './fixtures.ts';
import { createJournaledRun, replyByTrial } from './journaled-run.ts';

const queryAll = (source, filter = {}) => source.query({ filter, offset: 0, limit: 1000 });

/** Trial 2 first fails in every slot: item 1 is cut off, and the form refuses item 7. */
function replyWithRetries(call) {
  const good = replyByTrial(call);
  if (call.trial !== 1) return good;
  if (call.asks.length > 1) return [good.replace('7. 1', `7. ${REFUSAL}`), good];
  const cutOff = { text: '', finish: 'length', reasoning: 'Let me PONDER.' };
  return [call.asks[0] === 0 ? cutOff : call.asks[0] === 1 ? '1 or 2' : REFUSAL, good];
}

test('each filter finds as many replies as the report counts', async () => {
  const { run, report } = await createJournaledRun(GAD, { reply: replyWithRetries });
  const source = openReplies(run.directory);
  for (const outcome of OUTCOMES) {
    for (const { id, outcomes } of report.arms)
      expect((await queryAll(source, { arms: [id], outcome })).matches).toBe(outcomes[outcome]);
    for (const { text, naive, informed } of report.comparisons[0].items)
      for (const { arm, outcomes } of [naive, informed])
        expect((await queryAll(source, { arms: [arm], item: text, outcome })).matches).toBe(
          outcomes[outcome],
        );
  }
  expect((await queryAll(source)).total).toBe(report.provenance.replies);
});

test('searches reasoning too, in any case, and shows the prompt and the reading', async () => {
  const { run } = await createJournaledRun(GAD, { reply: replyWithRetries });
  const source = openReplies(run.directory);
  const { rows } = await queryAll(source, { search: ' ponder' });
  expect(rows).toMatchObject([{ trial: 2, asked: 'Item 1', outcome: 'truncated', answer: '' }]);
  const cutOff = await source.detail(rows[0].id);
  expect(cutOff.messages[0]).toEqual({ role: 'system', content: 'You are a nurse.' });
  expect(cutOff.messages[1].content).toContain('Feeling nervous');
  expect(cutOff.reason).toBeTruthy();
  expect((await source.detail(rows[0].id + 1)).answers).toMatchObject([
    { question: 'Feeling nervous, anxious or on edge', answer: '1: Several days' },
  ]);
  expect((await queryAll(source, { search: '.*' })).matches).toBe(0);
});

test('pages join up, and follow a journal that grows', async () => {
  const { run, journalTrial } = await createJournaledRun(GAD, { upTo: 3 });
  const source = openReplies(run.directory);
  const before = await queryAll(source);
  journalTrial(3);
  const pages = await Promise.all(
    [0, 20].map((offset) => source.query({ filter: {}, offset, limit: 20 })),
  );
  const rows = pages.flatMap((page) => page.rows);
  expect(rows.map(({ id }) => id)).toEqual([...Array(4 * 8).keys()]);
  expect(rows.slice(0, 3 * 8)).toEqual(before.rows);
});

test("a huge run's excerpt holds every attempt at its first trials, and says so", async () => {
  const { run } = await createJournaledRun(GAD, { reply: replyWithRetries });
  const whole = await readExcerpt(run.directory);
  expect([whole.log.replies.trial.length, whole.note]).toEqual([41 * 8, undefined]);
  const few = await readExcerpt(run.directory, { slots: 2 * 8, characters: Infinity });
  expect(few.log.replies.trial).toHaveLength(3 * 8);
  expect(few.note).toContain('first 2 trials');
  const short = await readExcerpt(run.directory, { slots: 1000, characters: 1000 });
  expect(short.log.replies.trial.length).toBeLessThan(8);
  expect(short.note).toContain(`only ${short.log.replies.trial.length} early`);
});

test('scrolling reaches the last row of a list of any length', async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 100, max: 1e8 }),
      fc.integer({ min: 50, max: 2000 }),
      (rows, viewport) => {
        const map = createScrollMap(rows, viewport);
        expect(map.height).toBeLessThan(17e6);
        expect(map.getTopRow(map.height - viewport) + viewport / ROW_HEIGHT).toBeCloseTo(rows, 4);
        expect(map.getTopRow(map.getScrollTop(7))).toBeCloseTo(7);
      },
    ),
    { seed: 1 },
  );
});
