import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disk } from '../../src/input/files.ts';
import { YamlSource } from '../../src/input/yaml.ts';
import { referenceSchema } from '../../src/references/keys.ts';
import { loadReference } from '../../src/references/load.ts';
import { analyzeMatch } from '../../src/studies/match/analysis/analyze.ts';
import { drawPeople, toCsv, toTable } from '../studies/match/support.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

async function loadKey(text, names, files = {}) {
  const directory = createTempDirectory(files);
  const yaml = new YamlSource({ path: join(directory, 'a.persona'), text: `reference: ${text}` });
  return loadReference(referenceSchema.parse(yaml.value.reference), names, {
    yaml,
    directory,
    files: disk,
    references: [],
  });
}

test('a stored summary is bounded JSON with no figure of a small group, and serves a match', async () => {
  const people = drawPeople(3000, 1).map((person, index) => ({
    ...person,
    name: `person-${index}`,
    score: Number(person.score) + index / 1e6,
    sex: index === 0 ? 'Other' : person.sex,
  }));
  const summary = await loadKey(
    '{ file: p.csv, by: sex, cutoff: { score: 11 } }',
    ['score', 'height'],
    { 'p.csv': toCsv(people) },
  );
  const json = JSON.stringify(summary);
  expect(json).not.toContain('person-');
  expect(summary.columns).toHaveLength(1);
  expect(summary.columns[0].values.length).toBeLessThanOrEqual(500);
  expect(summary.groupings[0].groups.at(-1)).toMatchObject({ label: 'Other', means: [[null]] });
  const { columns } = analyzeMatch(toTable(people), JSON.parse(json));
  expect(columns[0].wasserstein).toBeLessThan(0.005);
  expect(columns[0].prevalences[0].value).toBe(0);
});

test('a built-in is narrowed to the columns of the study', async () => {
  const summary = await loadKey('{ id: nhanes-2017-2018, by: race }', ['phq9', 'smokes']);
  expect(summary).toMatchObject({
    columns: [{ name: 'phq9_total' }],
    groupings: [{ name: 'race' }],
  });
});

test.each([
  ['nhanes-2017', ['age'], 'Choose from: nhanes-2017-2018'],
  ['nhanes-2017-2018', ['height'], 'none of the columns height'],
  ['p.csv', ['religion'], 'add "nominal: [religion]" to "reference".'],
  ['p.csv', ['mood'], 'add "missing: [mood=99]" to "reference".'],
])('%s with %j is refused', async (text, names, message) => {
  const files = { 'p.csv': 'religion,mood\n1,1\n2,2\n3,3\n3,99\n' };
  await expect(loadKey(text, names, files)).rejects.toThrow(message);
});
