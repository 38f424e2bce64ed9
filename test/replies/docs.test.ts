import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { nervous, read } from './questions.ts';

test("the manual's examples are read as it says", () => {
  const page = readFileSync(getPackagePath('docs', 'reading-replies.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `(.+?)` +\| (\w+)/gm)];
  expect(rows.length).toBeGreaterThan(10);
  expect(rows.map(([, reply]) => read(reply!, nervous))).toEqual(rows.map((row) => row[2]));
});
