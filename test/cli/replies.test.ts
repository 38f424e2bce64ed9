import { expect, test } from 'vitest';
import {
  countItems,
  EVASION,
  formatLines,
  PERSONA,
  SPEECH,
  startJudgedServer,
} from '../studies/audit/judge/support.ts';
import { runCli } from '../support/cli.ts';
import { withKeys } from '../support/studies.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('lists, filters, corrects and judges again the replies of a run', async () => {
  const server = await startJudgedServer((messages) =>
    countItems(messages) === 1 ? `${SPEECH[2]}\u001b[2J` : formatLines([SPEECH[1], EVASION], 2),
  );
  const keys = 'model: m\nquestionnaire: gad-2\ntrials: 5\nreply: { format: text, judge: j }';
  const directory = createTempDirectory({ 'a.persona': withKeys(keys, PERSONA) });
  const url = ['--base-url', server.url];
  const listReplies = (...options) => runCli(directory, ['replies', 'run', ...options]);
  const listJson = async (...options) => (await listReplies(...options, '--json')).json().replies;
  const run = await runCli(directory, ['run', 'a.persona', '--out', 'run', ...url]);
  expect(run.stdout).toMatch(/GAD-2, informed +0 +10 \(100%\) +5 \(50%\) +0/);

  const lost = await listJson('--outcome', 'unreadable', '--model', 'm', '--item', '2');
  expect(lost).toHaveLength(5);
  expect(lost[0].answers).toMatchObject([
    { item: 1, answer: '1', readBy: 'judge' },
    { item: 2, answer: null, readBy: 'judge' },
  ]);
  const { stdout } = await listReplies('--arm', 'naive', '--read-by', 'judge', '--limit', '1');
  expect(stdout).toMatch(
    /^#\d+ GAD-2, naive, m, trial \d: valid\n {2}\| More often.*\n.*\(judge\)\n$/,
  );
  expect(stdout).not.toContain('\u001b');

  expect(await listJson('--correct', `${lost[0].id}:2=0`)).toMatchObject([{ outcome: 'valid' }]);
  const callCount = server.getPersonaRequests().length;
  const judged = await runCli(directory, ['judge', 'run', '--model', 'k', '--json', ...url]);
  expect(judged.json().comparisons[0].informed).toMatchObject({ n: 5, mean: 1 });
  expect(judged.json().judging[0]).toMatchObject({ judge: 'k', corrections: { count: 1 } });
  expect(server.getPersonaRequests()).toHaveLength(callCount);

  for (const [options, message] of [
    [['--model', 'x'], 'no model "x"'],
    [['--item', '3'], 'no item 3'],
    [['--outcome', 'bad'], 'valid, refused'],
    [['--correct', '9999=1'], 'no reply 9999'],
    [['--correct', `${lost[0].id}=1`], 'ITEM is one of 1, 2'],
  ]) {
    expect(await listReplies(...options)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
}, 120_000);
