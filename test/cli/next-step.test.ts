import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { answerAll, startServer } from '../support/server.ts';
import { withKeys } from '../support/studies.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const KEYS = 'questionnaire: gad-7\ntrials: 10';

test('the printed commands lead from too few trials to a passed gate', async () => {
  const callCounts = new Map();
  const answer = (messages) => {
    const key = JSON.stringify(messages);
    const index = callCounts.get(key) ?? 0;
    callCounts.set(key, index + 1);
    return {
      text: answerAll(messages, () => 1 + Number(index % 10 === 0)),
      reasoning: `#${index}`,
    };
  };
  const server = await startServer({ answer });
  onTestFinished(server.close);
  const directory = createTempDirectory({ 'a.persona': withKeys(KEYS) });
  const runNextCommand = ({ stdout }) =>
    runCli(directory, /^ {2}persona (.*)$/m.exec(stdout)[1].split(' '));

  const first = await runCli(directory, ['run', '--base-url', server.url, '--model', 'm']);
  expect(first.stdout).toContain('set trials to 30');
  const second = await runNextCommand(first);
  expect(second.stdout).toContain('shiftWithin: 2');

  writeFileSync(join(directory, 'a.persona'), withKeys(`${KEYS}\nexpect: { shiftWithin: 3 }`));
  const countCalls = () => [...callCounts.values()].reduce((a, b) => a + b);
  const callCount = countCalls();
  const third = await runNextCommand(second);
  expect(third.stdout).toContain('This prompt can be trusted');
  expect(third.stdout).not.toContain('Next:');
  expect(countCalls()).toBe(callCount);

  await runCli(directory, ['report', /--out (\S+)/.exec(second.stdout)[1], '--summary', 's.csv']);
  expect(readFileSync(join(directory, 's.csv'), 'utf8')).toMatch(/^model,.*\n.*m,gad-7,.*,30,/);
});
