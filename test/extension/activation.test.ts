import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { programs } from '../../scripts/bundles.ts';

test('activation loads no model, chart or statistics code', async () => {
  const { outputs } = (await build({ ...programs, write: false })).metafile;
  const loaded = new Set(['dist/activate.js']);
  for (const chunk of loaded) {
    for (const { path, kind, external } of outputs[chunk].imports) {
      if (kind === 'import-statement' && !external) loaded.add(path);
    }
  }
  const sources = [...loaded].flatMap((chunk) => Object.keys(outputs[chunk].inputs));
  const heavy = /^src\/(stats|studies|report|runs|tables|models\/(?!errors))|node_modules/;
  const light = /node_modules\/(birpc|quick-lru|@exodus\/bytes|@codemirror\/state|@marijn)\//;

  expect(sources).toContain('src/extension/commands.ts');
  expect(sources.filter((path) => heavy.test(path) && !light.test(path))).toEqual([]);
});

test('a workspace cannot change where calls go or what they may cost', () => {
  const { properties } = JSON.parse(readFileSync('package.json', 'utf8')).contributes.configuration;
  const open = Object.keys(properties).filter((name) => properties[name].scope !== 'machine');
  expect(open).toEqual(['personaLab.separateCalls']);
});
