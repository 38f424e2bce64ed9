import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const readExample = (name) => readFileSync(join('examples', 'survey', name), 'utf8');

/** It follows the persona's transport, and is never unsure. */
function answerAsStereotype(messages) {
  const prompt = messages.map(({ content }) => content).join('\n');
  const isDriver = prompt.includes('by car');
  if (prompt.includes('bicycle lanes')) return isDriver ? 'A' : 'C';
  return Number(/\d+/.exec(prompt)?.[0]) < 45 ? 'A' : isDriver ? 'B' : 'D';
}

test('the survey example goes from simulated answers to a corrected topline', async () => {
  const server = await startServer({
    answer: (messages) => ({ text: answerAsStereotype(messages) }),
  });
  onTestFinished(server.close);
  const directory = createTempDirectory({
    'town.csv': readExample('town.csv'),
    'town.persona': readExample('town.persona'),
  });
  const commands = readExample('README.md').match(/^persona .*/gm);
  expect(readFileSync('docs/correct.md', 'utf8')).toContain(commands.join('\n'));
  const outputs = [];
  for (const command of commands) {
    const local = command.replace('openai/gpt-6-luna', `m --base-url ${server.url}`);
    const { status, stdout, stderr } = await runCli(directory, local.split(' ').slice(1));
    expect(status, stderr).toBe(0);
    outputs.push(stdout);
  }
  expect(outputs[0]).toMatch(/Not sure +\(never chosen\)/);
  expect(outputs[2]).toMatch(/Model only +Humans only.*Corrected/);
  const readOutput = (name) => readFileSync(join(directory, name), 'utf8');
  expect(readOutput('toplines.csv')).toMatch(/^bike_lanes,,,150,Not sure,0\.\d+,0,0,m,$/m);
  expect(readOutput('corrected.csv')).toMatch(/^priority,home,a suburb,\d+,\d+,Roads,0\.\d+,/m);

  const correct = (...args) => runCli(directory, ['correct', 'run', '--json', ...args]);
  const report = (await correct()).json();
  const [lanes, priority] = report.results;
  expect(lanes).toMatchObject({ labelled: 150, unlabelled: 450, measure: 'mean' });
  expect(lanes.effectiveSampleSize).toBeGreaterThan(180);
  expect(lanes.shares[1]).toMatchObject({ predictedOnly: { estimate: 0 }, lambda: 0 });
  expect(lanes.shares[1].estimate).toBeGreaterThan(0.1);
  expect(priority).toMatchObject({ measure: null, estimate: null, shares: { length: 4 } });

  const gated = await correct(
    '--human',
    'bike_lanes',
    '--expect-margin',
    '0.01',
    '--junit',
    'j.xml',
  );
  expect([gated.status, gated.json().results.length]).toEqual([1, 1]);
  expect(readOutput('j.xml')).toContain('failures="1"');
  expect((await correct('--by', 'hom')).stderr).toContain('Did you mean "home"?');

  const capped = `run town.persona --model m --base-url ${server.url} --out part --max-cost 0.002 --price 1,1`;
  await runCli(directory, capped.split(' '));
  const partial = await runCli(directory, ['correct', 'part']);
  expect([partial.status, partial.stderr]).toEqual([2, expect.stringContaining('incomplete')]);
}, 120_000);

test('codes that may be nominal are refused until their kind is given', async () => {
  const rows = 'north,1=Tea north,4=Milk south,2=Coffee south,3=Juice '.repeat(10);
  const directory = createTempDirectory({ 't.csv': `area,drink\n${rows.replaceAll(' ', '\n')}` });
  const runVariance = (...args) =>
    runCli(directory, [
      'variance',
      't.csv',
      '--rating',
      'drink',
      '--persona',
      'area',
      '--json',
      ...args,
    ]);
  expect(await runVariance()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--nominal drink.*--ordered drink/),
  });
  for (const args of [['--nominal'], ['--nominal', 'drink']])
    expect((await runVariance(...args)).json()).toMatchObject({
      r2: null,
      tau: expect.closeTo(1 / 3, 9),
    });
  expect((await runVariance('--ordered')).json().r2).toBeCloseTo(0, 9);
});
