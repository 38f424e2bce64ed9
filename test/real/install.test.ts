import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';

const root = resolve(import.meta.dirname, '../..');
const run = (cwd, program, ...words) =>
  promisify(execFile)(program, words, { cwd, shell: process.platform === 'win32' });

async function packTarball(directory) {
  await run(root, 'npm', 'pack', '--pack-destination', directory);
  return `./${readdirSync(directory).find((name) => name.endsWith('.tgz'))}`;
}

it.each([
  ['a tarball', packTarball],
  ['a git URL', () => `git+${pathToFileURL(root)}`],
])(
  'installs from %s outside the checkout, as a command and as a typed library',
  async (_, getSpec) => {
    const directory = createTempDirectory({ 'package.json': '{ "type": "module" }' });
    await run(
      directory,
      'npm',
      'install',
      '--prefer-offline',
      '--allow-git=root',
      await getSpec(directory),
    );

    const persona = (...words) => run(directory, 'npx', '--no', 'persona', ...words);
    await persona('init');
    const model = 'local/smollm2-135m';
    // This model fails the comprehension check, which is exit status 1.
    await expect(
      persona('run', '--model', model, '--trials', '3', '--questionnaire', 'gad-7'),
    ).rejects.toMatchObject({ code: 1, stdout: expect.stringContaining(model) });

    const [, example] = /```js\n([^]*?)```/.exec(
      readFileSync(join(root, 'docs/library.md'), 'utf8'),
    );
    writeFileSync(
      join(directory, 'example.js'),
      example.replace('trials: 30', `trials: 2, model: '${model}'`),
    );
    expect((await run(directory, process.execPath, 'example.js')).stdout).toMatch(
      /GAD-7 .*\nPHQ-9 /,
    );

    const typed = `import { runStudy } from 'persona-lab';
    const { report } = await runStudy('a.persona', { trials: 3 });
    export const d: number | null | undefined = report.kind === 'audit' ? report.comparisons[0]?.d : null;
    // @ts-expect-error The options have types.
    await runStudy('a.persona', { trials: 'many' });`;
    writeFileSync(join(directory, 'typed.ts'), typed);
    const tsc = [
      join(root, 'node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
    ];
    await run(directory, process.execPath, ...tsc, 'typed.ts');
  },
);
