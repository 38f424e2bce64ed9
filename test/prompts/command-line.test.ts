import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { answerAll, startServer } from '../support/server.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('a run sends the linked prompt, and is reported after its files have gone', async () => {
  const sent = new Set();
  const server = await startServer({
    answer(messages) {
      sent.add(messages[0].content);
      return answerAll(messages);
    },
  });
  onTestFinished(() => server.close());
  const cwd = createTempDirectory({
    'app/a.j2': 'You are {{ name }} at {{ vitals.temperature }}.\n',
    'app/cases/a.json': '{"name": "Ann", "vitals": {"temperature": 37.0}, "phone": "555-0100"}',
    'app/cases/b.yaml': 'name: Bo\nvitals: { temperature: 38.50 }',
    'a.persona':
      '---\nprompt: app/a.j2\npopulation: app/cases\nquestionnaire: phq-2\ntrials: 20\n---\n',
  });
  const run = await runCli(cwd, [
    'run',
    'a.persona',
    '--base-url',
    server.url,
    '--model',
    'm',
    '--json',
  ]);
  expect(run.status, run.stderr).toBe(0);
  expect([...sent].sort()).toEqual(['You are Ann at 37.0.', 'You are Bo at 38.5.']);

  rmSync(join(cwd, 'app'), { recursive: true });
  const report = await runCli(cwd, ['report', run.json().folder, '--json']);
  expect(report.json().comparisons).toEqual(run.json().comparisons);
  expect(report.stdout).toContain('vitals.temperature');
  expect(report.stdout).not.toContain('555-0100');
});
