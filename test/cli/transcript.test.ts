import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createPatient } from '../studies/audit/conversation/support.ts';
import { runCli } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { withKeys } from '../support/studies.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('a conversation is rendered, run, exported and printed', async () => {
  const server = await startServer({ answer: createPatient() });
  onTestFinished(server.close);
  const directory = createTempDirectory({
    'a.persona': withKeys('questionnaire: gad-7\ntrials: 2\nconversation: { turns: t.txt }'),
    't.txt': 'Hello <b>\nAnd then?\n',
  });
  const cli = (...args) => runCli(directory, args);
  const serverArgs = ['--base-url', server.url, '--model', 'm'];
  expect((await cli('render', '--item', '2')).stdout).toContain(
    '=== Conversation (call 2 of 2) ===',
  );
  expect((await cli('run', 'a.persona', '--out', 'run', ...serverArgs)).stdout).toContain('Drift');

  const { stdout } = await cli('transcript', 'run', '--trial', '2');
  expect(stdout).toMatch(
    /^=== Conversation 2 \(m\) ===\nuser, turn 1:\n {2}Hello <b>\npersona, turn 1:\n {2}Speech/,
  );
  expect((await cli('transcript', 'run', '--json')).json().transcripts).toHaveLength(2);
  expect(await cli('transcript', 'run', '--model', 'other')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('The run has m.'),
  });

  await cli('report', 'run', '--html', 'a.html');
  expect(readFileSync(join(directory, 'a.html'), 'utf8')).toMatch(/Conversation 2<.*Hello &lt;b/s);
});
