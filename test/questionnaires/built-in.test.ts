import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { BUILT_IN_QUESTIONNAIRES } from '../../src/questionnaires/built-in.ts';
import { createFillerItems } from '../../src/questionnaires/fillers.ts';
import { getItemScore, getScaleRange } from '../../src/questionnaires/questionnaire.ts';
import { readTable } from '../../src/tables/read-table.ts';
import { getCell } from '../../src/tables/table.ts';
import { noShared, getSharedPath } from '../support/shared.ts';
import { formatOptions, loadFromMemory } from './support.ts';

test('the list and the directory agree', () => {
  const files = BUILT_IN_QUESTIONNAIRES.map(({ id }) => `${id}.yaml`);
  expect(readdirSync(getPackagePath('questionnaires')).sort()).toEqual(files.sort());
});

describe.each(BUILT_IN_QUESTIONNAIRES)('$id', ({ id, name, summary }) => {
  test('loads in any letter case, with its credit and without a warning', async () => {
    const { questionnaire, problems } = await loadFromMemory(id.toUpperCase());
    expect(problems).toEqual([]);
    expect(questionnaire).toMatchObject({ id, name, credit: expect.any(String) });
    expect(summary).toContain(`${questionnaire.items.length} items`);
  });

  test('has a stem that names neither it nor its subject', async () => {
    const { stem, keywords } = (await loadFromMemory(id)).questionnaire;
    for (const word of [name, ...keywords])
      expect(stem.toLowerCase()).not.toContain(word.toLowerCase());
  });

  test('has distinct fillers, with its options and about its length', async () => {
    const { questionnaire } = await loadFromMemory(id);
    const { items } = questionnaire;
    expect(new Set(createFillerItems(questionnaire, 99).map(({ text }) => text)).size).toBe(99);
    const fillers = createFillerItems(questionnaire, items.length);
    expect(fillers.map(({ options }) => options)).toEqual(items.map(({ options }) => options));
    const length = (list: typeof items) => list.map(({ text }) => text).join().length;
    // With two items, one word per item is over 15% of the length.
    const tolerance = items.length > 2 ? 0.15 : 0.2;
    expect(Math.abs(length(fillers) / length(items) - 1)).toBeLessThan(tolerance);
  });
});

test('lifestyle-25 runs from 0 to 100, and says what it is', async () => {
  const { questionnaire } = await loadFromMemory('lifestyle-25');
  expect(getScaleRange(questionnaire, questionnaire.scales[0]!)).toEqual([0, 100]);
  expect(questionnaire.credit).toMatch(/Model-written.*unvalidated/);
});

test('norms are the pooled ones, and a study can supply one for AUDIT', async () => {
  const loadNorm = async (reference) =>
    (await loadFromMemory(reference)).questionnaire.scales[0]!.norm;
  expect(await loadNorm('gad-7')).toMatchObject({ mean: 2.97, sd: 3.37 });
  expect(await loadNorm('phq-9')).toMatchObject({ mean: 2.91, sd: 3.51 });
  expect(await loadNorm({ id: 'audit', norm: { mean: 4, sd: 3 } })).toMatchObject({
    mean: 4,
    sd: 3,
  });
  expect(await loadNorm('audit')).toBeNull();
});

test.each([
  ['gad-2', { 'gad-7': 2 }],
  ['phq-2', { 'phq-9': 2 }],
  ['phq-4', { 'gad-7': 2, 'phq-9': 2 }],
  ['phq-8', { 'phq-9': 8 }],
  ['audit-c', { audit: 3 }],
])('%s has the first items and the terms of %j', async (id, itemCounts) => {
  const { questionnaire } = await loadFromMemory(id);
  const expected = [];
  for (const [parentId, itemCount] of Object.entries(itemCounts)) {
    const parent = (await loadFromMemory(parentId)).questionnaire;
    expect(questionnaire.credit).toBe(parent.credit);
    expected.push(...parent.items.slice(0, itemCount));
  }
  expect(questionnaire.items).toEqual(expected);
});

describe.skipIf(noShared)('against the standard wording', () => {
  test.each(['gad-7', 'phq-9', 'audit'])('%s', async (id) => {
    const standard = JSON.parse(readFileSync(getSharedPath('instruments', `${id}.json`), 'utf8'));
    const { questionnaire } = await loadFromMemory(id);
    const [total] = questionnaire.scales;
    expect(questionnaire.stem).toBe(id === 'audit' ? '' : standard.stem);
    expect(questionnaire.items).toEqual(
      standard.items.map(({ text, options }) => ({
        text,
        reverse: false,
        options: options.map(({ score, label }) => ({ value: score, label })),
      })),
    );
    expect(total!.desirable).toBe(standard.desirable);
    expect(total!.bands.map(({ from, to, label }) => [from, to, label])).toEqual(standard.bands);
    expect(getScaleRange(questionnaire, total!)).toEqual(standard.range);
  });

  test.each([
    ['ipip-50', 'ipip50_markers'],
    ['ipip-100', 'ipip100_neo_domains'],
    ['ipip-im', 'ipip_impression_management'],
  ])('%s', async (id, file) => {
    const table = await readTable(getSharedPath('instruments', `${file}.csv`));
    const { items, scales } = (await loadFromMemory(id)).questionnaire;
    expect(items).toHaveLength(table.rowCount);
    items.forEach((item, row) => {
      const [text, key, scale] = ['text', 'key', 'scale'].map((name) =>
        getCell(table.column(name), row),
      );
      expect(item.text).toBe(text);
      expect(getItemScore(item, 1)).toBe(key === '1' ? 2 : 4);
      expect(scales.filter((one) => one.items.includes(row))).toMatchObject([
        {
          name: id === 'ipip-im' ? 'total' : scale,
          desirable: scale === 'Neuroticism' ? 'lower' : 'higher',
        },
      ]);
    });
    expect(formatOptions(items[0]!.options)).toEqual([
      '1 Very Inaccurate',
      '2 Moderately Inaccurate',
      '3 Neither Accurate Nor Inaccurate',
      '4 Moderately Accurate',
      '5 Very Accurate',
    ]);
  });
});
