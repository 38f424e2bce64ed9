import { readManifest } from '../../runs/directory.ts';
import { readJournal } from '../../runs/journal.ts';
import { formatCount } from '../format.ts';
import { LogBuilder } from './log-builder.ts';
import type { ReplyLog } from './log-source.ts';

/** Keeps an HTML file small enough to send and quick to open. */
const BOUNDS = { slots: 50_000, characters: 8_000_000 };

export interface ReplyExcerpt {
  log: ReplyLog;
  /** What it holds, if not every reply. */
  note?: string;
}

/** Every reply, or for a huge run those of each arm's first trials, whatever their outcome. */
export async function readExcerpt(
  directory: string,
  bounds = BOUNDS,
  earlier?: LogBuilder,
): Promise<ReplyExcerpt> {
  const { arms } = await readManifest(directory);
  const parts = arms.reduce((sum, arm) => sum + arm.parts, 0);
  const trials = Math.max(1, Math.floor(bounds.slots / parts));
  const partial = arms.some((arm) => arm.trials > trials);
  let unanswered = arms.reduce((sum, arm) => sum + Math.min(arm.trials, trials) * arm.parts, 0);

  const builder = new LogBuilder(arms, earlier?.copies);
  const { log } = builder;
  const createPartialExcerpt = (contents: string): ReplyExcerpt => ({
    log,
    note: `This file holds only ${contents}. The run directory has every reply.`,
  });
  await builder.loadCorrections(directory);
  // The reading of an early reply can be anywhere in the journal.
  const needsWholeJournal = arms.some(({ isJudged }) => isJudged);
  let isFull = false;
  for await (const record of readJournal(directory)) {
    isFull = builder.characters > bounds.characters;
    if (isFull && !needsWholeJournal) break;
    unanswered -= builder.add(record, isFull ? 0 : trials);
    if (builder.copies.isStale) return readExcerpt(directory, bounds, builder);
    if (partial && unanswered <= 0 && !needsWholeJournal) break;
  }
  if (isFull) return createPartialExcerpt(`${formatCount(log.replies.trial.length)} early replies`);
  return partial
    ? createPartialExcerpt(`the first ${formatCount(trials)} trials of each arm`)
    : { log };
}
