import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { loadFromMemory } from './support.ts';

test("the manual's questionnaire files load without a warning", async () => {
  const page = readFileSync(getPackagePath('docs', 'questionnaires.md'), 'utf8');
  const examples = [...page.matchAll(/```(yaml|csv)\n(?!questionnaire:)(.*?)```/gs)];
  expect(examples).toHaveLength(3);
  for (const [, kind, text] of examples) {
    expect((await loadFromMemory({ file: `q.${kind}`, desirable: 'lower' }, text)).said).toBe('');
  }
});
