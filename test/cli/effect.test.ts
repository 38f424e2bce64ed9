import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createSeededRandom } from '../../src/stats/random.ts';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startServer } from '../support/server.ts';
import {
  createDatasetKeys,
  createRater,
  createRatingsTable,
  TEMPLATE,
} from '../support/simulated-effect.ts';
import { withKeys } from '../support/studies.ts';

const createStudyText = (sample) => withKeys(createDatasetKeys(`, sample: ${sample}`), TEMPLATE);

async function createProject(answer, sample = 300) {
  const server = await startServer({ answer });
  onTestFinished(server.close);
  const directory = createTempDirectory({
    'a.persona': createStudyText(sample),
    'b.persona': createStudyText(sample + 10),
    'r.csv': createRatingsTable(),
  });
  const cli = (...args) => runCli(directory, args);
  return { server, directory, cli, serverArgs: ['--base-url', server.url, '--model', 'm'] };
}

function createPlantedModel(effect) {
  return (messages) => {
    const prompt = messages[0].content;
    const text = createRater(effect)(prompt, createSeededRandom(prompt));
    return { text, top: { [text]: 0.9 } };
  };
}

test.each([
  [1.5, 'helps'],
  [0, 'no-effect-found'],
])('a server with an effect of %d: %s', async (effect, kind) => {
  const { cli, serverArgs } = await createProject(createPlantedModel(effect));
  const { verdict, models, targets } = (
    await cli('run', 'a.persona', ...serverArgs, '--json')
  ).json();
  expect(verdict.kind).toBe(kind);
  expect(models).toMatchObject([{ model: 'm', readFrom: 'probabilities', with: { n: 300 } }]);
  expect(models[0].gains.mae.significant).toBe(effect > 0);
  expect(targets).toMatchObject([{ table: { rows: 360 }, sample: { rows: 300 } }]);
});

test('a larger sample adds to a run, and the directory exports every answer', async () => {
  const { cli, serverArgs, server, directory } = await createProject(createPlantedModel(1), 20);
  const options = [...serverArgs, '--out', 'run', '--separate-calls'];
  await cli('run', 'a.persona', ...options);
  const report = (await cli('run', 'b.persona', ...options, '--json')).json();
  expect([report.models[0].with.n, server.replies]).toEqual([30, 60]);
  await cli('report', 'run', '--csv', 'answers.csv');
  expect(readFileSync(join(directory, 'answers.csv'), 'utf8').trim().split('\n')).toHaveLength(61);
});

test('a model added with another seed is scored on its own sample', async () => {
  const { cli, server, directory } = await createProject(createPlantedModel(1), 30);
  writeFileSync(
    join(directory, 'b.persona'),
    createStudyText(30).replace('options', 'seed: 2\noptions'),
  );
  const run = async (file, model) =>
    (
      await cli('run', file, '--base-url', server.url, '--model', model, '--out', 'run', '--json')
    ).json();
  const first = await run('a.persona', 'm');
  const second = await run('b.persona', 'n');
  expect(second.models[0].with).toEqual(first.models[0].with);
  expect(second.overall).toEqual([]);
});

test('paraphrase writes a draft into the file', async () => {
  const { cli, serverArgs, directory } = await createProject(
    () => 'Being {{group}}, you live {{place}}.',
  );
  const limited = await cli(
    'paraphrase',
    'a.persona',
    ...serverArgs,
    '--price',
    '900,900',
    '--max-cost',
    '0.01',
  );
  expect(limited).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('repeat the command'),
  });
  expect((await cli('paraphrase', 'a.persona', ...serverArgs, '--count', '1')).status).toBe(0);
  expect(readFileSync(join(directory, 'a.persona'), 'utf8')).toContain(
    '"paraphrase-1"}}Being {{group}}',
  );
});

test('variance and score print JSON, and name a missing column', async () => {
  const directory = createTempDirectory({
    'r.csv': createRatingsTable(),
    'p.csv': 'h,p\n1,1\n2,3\n-9,1',
  });
  const runVariance = (columns) =>
    runCli(directory, [
      'variance',
      'r.csv',
      '--rating',
      'score',
      '--text',
      'email',
      '--persona',
      columns,
      '--json',
    ]);
  expect((await runVariance('group,place')).json()).toMatchObject({
    rows: 360,
    texts: 60,
    verdict: { level: 'promising' },
  });
  expect(await runVariance('grop')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "group"?'),
  });
  const score = await runCli(directory, [
    'score',
    'p.csv',
    '--human',
    'h',
    '--predicted',
    'p',
    '--missing',
    '-9',
    '--json',
  ]);
  expect(score.json()).toMatchObject({ n: 2, mae: 0.5 });
});
