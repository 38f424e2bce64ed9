import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRun } from '../../src/runs/directory.ts';
import { hashPrompt } from '../../src/runs/journal.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { createResult } from '../../src/workflows/results.ts';
import { loadStudyText, withKeys } from '../support/studies.ts';

const time = '2027-01-31T12:00:00.000Z';

/** The trial's number, modulo 3, as the answer to every item. */
export function replyByTrial({ asks, trial }) {
  if (asks.length === 1) return `${trial % 3}`;
  return asks.map((_, index) => `${index + 1}. ${trial % 3}`).join('\n');
}

/**
 * A run directory, journaled up to a trial; `journalTrial` adds another. `reply` gives a
 * slot's reply, or a list of its attempts.
 */
export async function createJournaledRun(
  keys,
  { reply = replyByTrial, template, files, upTo } = {},
) {
  const { study: loaded, directory } = await loadStudyText(withKeys(keys, template), files);
  // As format 1 stored it, with no comprehension check.
  const study = { ...loaded, defaultBlocks: undefined };
  const { arms } = planStudy(study);
  const revisions = [{ started: time, toolVersion: '1.0.0', study }];
  const manifest = { format: 1, revisions, arms: arms.map(({ arm }) => arm) };
  writeFileSync(join(directory, 'run.json'), JSON.stringify(manifest));

  const createRecords = ({ arm, prompt }, trial, part) => {
    const { asks, messages } = prompt(trial, part);
    const id = hashPrompt(messages);
    const call = {
      type: 'call',
      time,
      arm: arm.id,
      part,
      prompt: id,
      asks,
      version: 'v1',
      sent: {},
    };
    const calls = [reply({ asks, trial, messages })].flat().map((attempt) => ({
      ...call,
      replies: [{ trial, ...(typeof attempt === 'string' ? { text: attempt } : attempt) }],
    }));
    return [{ type: 'prompt', id, messages }, ...calls];
  };
  const journalTrial = (trial) => {
    const records = arms.flatMap((planned) =>
      Array.from({ length: planned.arm.parts }, (_, part) =>
        createRecords(planned, trial, part),
      ).flat(),
    );
    const lines = records.map((record) => `${JSON.stringify(record)}\n`);
    appendFileSync(join(directory, 'journal.jsonl'), lines.join(''));
  };
  for (let trial = 0; trial < (upTo ?? arms[0].arm.trials); trial++) journalTrial(trial);

  const run = await readRun(directory);
  return { run, report: (await createResult(run)).report, journalTrial };
}
