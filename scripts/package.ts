import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { Command, Option } from 'commander';
import { addRuntime, BINARIES, type Target } from './vsix/runtime.ts';

/** What the extension needs besides the npm package's `files`. */
const EXTENSION_FILES = [
  '.vscodeignore',
  'CHANGELOG.md',
  'LICENSE',
  'language-configuration.json',
  'media',
  'snippets',
  'syntaxes',
];

const { target: targets } = new Command('npm run package --')
  .addOption(
    new Option('--target <platforms...>', 'write one .vsix for each')
      .choices(Object.keys(BINARIES))
      .default([`${process.platform}-${process.arch}`]),
  )
  .parse()
  .opts<{ target: Target[] }>();

// vsce refuses a manifest with `files` beside a .vscodeignore.
const { files, ...manifest } = JSON.parse(await readFile('package.json', 'utf8')) as {
  name: string;
  version: string;
  files: string[];
};

for (const target of targets) {
  const stage = await mkdtemp(join(tmpdir(), 'persona-vsix-'));
  try {
    for (const path of [...files, ...EXTENSION_FILES]) {
      await cp(path, join(stage, path), { recursive: true });
    }
    await cp('scripts/vsix/marketplace.md', join(stage, 'README.md'));
    await writeFile(join(stage, 'package.json'), JSON.stringify(manifest));
    await addRuntime(stage, target);
    await createVSIX({
      cwd: stage,
      target,
      packagePath: resolve(`${manifest.name}-${target}-${manifest.version}.vsix`),
      dependencies: false,
      allowMissingRepository: true,
    });
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}
