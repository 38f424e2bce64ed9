import { describe, expect, test } from 'vitest';
import { simulateGains } from '../../../bench/effect/simulation.ts';
import { createEffectAnswerTable } from '../../../src/studies/effect/analysis/answer-table.ts';
import { createEffectReport } from '../../../src/studies/effect/report/create-report.ts';
import { planStudy } from '../../../src/studies/registry.ts';
import {
  createDatasetKeys,
  loadEffectStudy,
  createRater,
  createRatingsTable,
  simulateEffect,
  TEMPLATE,
} from '../../support/simulated-effect.ts';

const NO_ANNOTATOR = createDatasetKeys().replace(' annotator: who,', '');
const createReport = async (keys, table) =>
  createEffectReport(simulateEffect(await loadEffectStudy(keys, table), createRater(1.5)));

describe('with no annotator named', () => {
  test.each([
    ['a text column', NO_ANNOTATOR],
    ['texts that only the prompt shows', NO_ANNOTATOR.replace(' text: email,', '')],
  ])('a few profiles and %s cannot decide', async (_, keys) => {
    const { verdict, models, notes } = await createReport(
      keys,
      createRatingsTable({ people: 4, each: 1, texts: 200 }),
    );
    expect(models[0].clusters).toEqual({ persons: 'profiles', count: expect.closeTo(4, 0) });
    expect(verdict).toMatchObject({
      kind: 'no-effect-found',
      reason: 'too-few-clusters',
      text: expect.stringContaining('cannot show whether the persona helps'),
    });
    expect(notes.map(({ text }) => text).join()).toContain(
      'equal persona values may be by one person',
    );
  });

  test('a column that names people gives the gains of naming it', async () => {
    const inferred = await createReport(
      NO_ANNOTATOR,
      createRatingsTable().replace('who', 'worker_id'),
    );
    expect(inferred.models).toEqual(
      (await createReport(createDatasetKeys(), createRatingsTable())).models,
    );
    expect(inferred).toMatchObject({
      verdict: { kind: 'helps' },
      dataset: { annotator: null, inferredAnnotator: 'worker_id' },
    });
  });

  test('such a column changes no prompt, so a stored run resumes', async () => {
    const listPrompts = async (table) =>
      planStudy(await loadEffectStudy(`${NO_ANNOTATOR}\ncontrols: mismatched`, table)).arms.map(
        ({ arm, prompt }) => [arm, Array.from({ length: 20 }, (_, trial) => prompt(trial, 0))],
      );
    expect(await listPrompts(createRatingsTable().replace('who', 'worker_id'))).toEqual(
      await listPrompts(createRatingsTable()),
    );
  });

  describe('simulated raters', { timeout: 120_000 }, () => {
    test.each([
      [4, 30, 4, [2], 0],
      [10, 30, 5, [2, 3, 4], 0.1],
      [200, 60, 4, [2, 5, 6], 0.9],
      [300, 0, 0, [2], 0.9],
    ])(
      '%d people and %d texts',
      (personCount, textCount, ratingsPerText, levelCounts, minPower) => {
        const design = { personCount, textCount, ratingsPerText, levelCounts };
        const { coverage, significant } = simulateGains({ ...design, effect: 0 }, 150, 60);
        expect(Math.min(...Object.values(coverage))).toBeGreaterThanOrEqual(0.9);
        expect(significant).toBeLessThanOrEqual(0.07);
        expect(simulateGains({ ...design, effect: 2 }, 30, 60).significant).toBeGreaterThanOrEqual(
          minPower,
        );
      },
    );

    test('a survey with very unequal weights', () => {
      const design = { personCount: 150, textCount: 0, ratingsPerText: 0, levelCounts: [2] };
      const { coverage } = simulateGains({ ...design, effect: 0, weightSd: 1.1 }, 300, 100);
      expect(Math.min(...Object.values(coverage))).toBeGreaterThanOrEqual(0.94);
    });
  });
});

describe('what a run stores and exports', () => {
  const [header, ...rows] = createRatingsTable().split('\n');
  const table = [
    `${header},name,label,letter`,
    ...rows.map(
      (row) => `${row.replace(/,/, ',SECRET-id-')},SECRET-name,SECRET-label,SECRET-letter`,
    ),
  ].join('\n');
  const serializeRun = async (keys, template = TEMPLATE, text = table) => {
    const run = simulateEffect(
      await loadEffectStudy(`${keys}\ncontrols: mismatched`, text, template),
      createRater(1),
    );
    return JSON.stringify([
      run.manifest,
      createEffectReport(run, { quick: true }),
      [...createEffectAnswerTable(run).rows],
    ]);
  };

  test.each([
    ['named', createDatasetKeys(), table],
    ['inferred', NO_ANNOTATOR, table.replace('who', 'rater')],
    ['also a persona column', createDatasetKeys().replace('[group', '[who, group'), table],
  ])('no unused column, and no ID of an annotator that is %s', async (_, keys, text) => {
    expect((await serializeRun(keys, TEMPLATE, text)).match(/SECRET-\w+/)).toBeNull();
  });

  test('a column named "label" is stored if the prompt shows it', async () => {
    const stored = await serializeRun(createDatasetKeys(), `${TEMPLATE}\n{{label}}`);
    expect(new Set(stored.match(/SECRET-\w+/g))).toEqual(new Set(['SECRET-label']));
  });
});
