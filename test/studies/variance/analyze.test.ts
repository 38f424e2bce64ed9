import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { analyzeVariance } from '../../../src/studies/variance/analyze.ts';
import { noShared, getSharedPath } from '../../support/shared.ts';
import { toCsv, drawNormal } from '../../support/simulated-effect.ts';
import { createMemoryFiles } from '../../support/tables.ts';

const closeTo = (value) => expect.closeTo(value, 6);
const analyzeRows = (rows, options) =>
  analyzeVariance(
    't.csv',
    { rating: 'y', ...options },
    { files: createMemoryFiles(toCsv([Object.keys(rows[0]), ...rows.map(Object.values)])) },
  );

// i <- 0:59; t <- factor(floor(sqrt(i))); g <- factor(i %% 3); x <- (i * 7) %% 11
// z <- (i * i * 13) %% 7 + (g == 1); y <- z + as.numeric(t) %% 4 * 2 + x / 5
const ROWS = Array.from({ length: 60 }, (_, i) => {
  const [t, g, x] = [Math.floor(Math.sqrt(i)), i % 3, (i * 7) % 11];
  const z = ((i * i * 13) % 7) + Number(g === 1);
  return { t, g, x, z, y: z + ((t + 1) % 4) * 2 + x / 5 };
});
const MODEL = { text: 't', persona: ['g', 'x'], numeric: ['x'] };
const mapRows = (change) => ROWS.map((row, i) => ({ ...row, ...change(row, i) }));

describe('against R', () => {
  // lmer(y ~ g + x + (1 | t)), and the same without g
  const inLme4 = { marginalR2: closeTo(0.0402615420686), conditionalR2: closeTo(0.6433690158999) };

  test('groups of unequal size', async () => {
    expect(await analyzeRows(ROWS, MODEL)).toMatchObject({
      ...inLme4,
      texts: 8,
      coefficients: 4,
      importance: { g: closeTo(0.0402615420686 - 0.0193308860636) },
    });
  });

  test('zero text variance', async () => {
    // lmer(z ~ g + x + (1 | t)) is singular
    const report = await analyzeRows(ROWS, { ...MODEL, rating: 'z' });
    expect(report).toMatchObject({ marginalR2: closeTo(0.0612932930922), split: { text: 0 } });
  });

  test('least squares without a text column', async () => {
    // summary(lm(y ~ g + x))
    expect(await analyzeRows(ROWS, { ...MODEL, text: undefined })).toMatchObject({
      r2: closeTo(0.0690005984157),
      adjustedR2: closeTo(0.0191256304737),
      marginalR2: null,
    });
  });

  test("the rows' order, and the scale and origin of numbers, change nothing", async () => {
    const order = fc.shuffledSubarray(ROWS, { minLength: ROWS.length });
    const scale = fc.constantFrom(-3, 1e-4, 1e5);
    const property = fc.asyncProperty(
      order,
      scale,
      fc.integer({ min: -1e6, max: 1e6 }),
      async (rows, times, plus) => {
        const moved = rows.map((row) => ({
          ...row,
          y: (row.y + plus) * times,
          x: (row.x - plus) / times,
        }));
        expect(await analyzeRows(moved, MODEL)).toMatchObject(inLme4);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('an aliased variable is named, and stands in when its twin is left out', async () => {
    const report = await analyzeRows(
      mapRows(({ g }) => ({ twin: `g${g}`, same: 'a' })),
      { ...MODEL, persona: ['g', 'twin', 'same', 'x'] },
    );
    expect(report).toMatchObject({
      ...inLme4,
      importance: { g: closeTo(0), twin: closeTo(0), same: 0 },
    });
    expect(report.aliased).toEqual([
      { variable: 'twin', level: null },
      { variable: 'same', level: null },
    ]);
  });

  test('rows that lack a value are dropped and counted', async () => {
    const extra = [{ y: '' }, { y: -9 }, { x: 99 }, { t: '' }].map((lack) => ({
      ...ROWS[5],
      ...lack,
    }));
    const report = await analyzeRows([...extra, ...ROWS], { ...MODEL, missing: ['-9', 'x=99'] });
    expect(report).toMatchObject({ ...inLme4, rows: 60 });
    expect(report.dropped.map(Object.values)).toEqual([
      ['y', 2],
      ['x', 1],
      ['t', 1],
    ]);
  });

  test.each([
    ['user_id', (i) => i % 6, {}],
    ['serial', (i) => i, {}],
    ['Worker', (i) => `w${i % 12}`, {}],
    ['nickname', (i) => `n${i % 12}`, { annotator: 'who' }],
  ])('the ID column %s is left out', async (name, id, options) => {
    const rows = mapRows((_, i) => ({ [name]: id(i), who: i % 12 }));
    const report = await analyzeRows(rows, { ...MODEL, persona: [name, 'g'], ...options });
    expect(report).toMatchObject({ ...inLme4, identifiers: [name] });
    expect(report.notes[0]).toContain(`Left out "${name}"`);
  });
});

describe('awkward tables', () => {
  test('a column that may be an ID is pointed out', async () => {
    const rows = [0, 1, 2].flatMap(() => mapRows((_, i) => ({ who: `w${i}` })));
    const { notes } = await analyzeRows(rows, { ...MODEL, persona: ['who', 'g'] });
    expect(notes.join()).toContain('"who" has 60 levels. If it is an ID');
  });

  test('levels that differ by a full stop are pointed out', async () => {
    const rows = mapRows((_, i) => ({ g: ['Nurse', 'nurse.', 'cook'][i % 3] }));
    expect((await analyzeRows(rows, MODEL)).notes.join()).toContain('both "nurse." and "nurse"');
  });

  test('one rating a text', async () => {
    const report = await analyzeRows(
      mapRows((_, i) => ({ t: i })),
      MODEL,
    );
    expect(report).toMatchObject({
      method: 'least-squares',
      r2: closeTo(0.0690005984157),
      conditionalR2: null,
    });
    expect(report.notes.join()).toContain('Each text has one rating');
  });

  test('everyone agrees on each text', async () => {
    const { split } = await analyzeRows(
      mapRows(({ t }) => ({ y: t % 3 })),
      MODEL,
    );
    expect(split).toEqual({ persona: closeTo(0), text: closeTo(1), residual: 0 });
  });

  test('persona and text fix every rating', async () => {
    const rows = [0, 1, 5].flatMap((t) => [0, 2].map((g) => ({ t, g, y: t + g })));
    // The fixed part has variance 6/5, and the texts 7.
    expect((await analyzeRows(rows, { text: 't', persona: ['g'] })).marginalR2).toEqual(
      closeTo(1.2 / 8.2),
    );
  });

  test('the persona alone fixes every rating', async () => {
    expect(
      (
        await analyzeRows(
          mapRows(({ g }) => ({ y: g })),
          MODEL,
        )
      ).split,
    ).toEqual({ persona: 1, text: 0, residual: 0 });
  });

  test('every rating is the same', async () => {
    const report = await analyzeRows(
      mapRows(() => ({ y: 0.1 })),
      MODEL,
    );
    expect(report).toMatchObject({
      marginalR2: null,
      importance: { g: null },
      verdict: { level: 'undefined' },
    });
  });

  test('generated IDs that differ only in case are different texts', async () => {
    const ids = ['x7Qb', 'X7qb', 'x7qB', 'X7QB', 'k2Pa', 'K2pa', 'k2pA', 'K2PA'];
    const report = await analyzeRows(
      mapRows(({ t }) => ({ t: ids[t] })),
      MODEL,
    );
    expect(report.split).toEqual((await analyzeRows(ROWS, MODEL)).split);
    expect(report.notes.join()).toContain('differ only in case');
  });

  test.each([
    [ROWS.slice(0, 3), MODEL, /too few usable rows \(3\)/],
    [ROWS, { persona: ['y'] }, /is the rating/],
    [ROWS, { persona: ['gg', 'hh'] }, /no column "gg".*\n.*no column "hh"/],
    [ROWS, { text: 't', persona: ['t'] }, /No persona variable is left/],
  ])('%#: bad input is named', async (rows, options, message) => {
    await expect(analyzeRows(rows, options)).rejects.toThrow(message);
  });

  test('any small table gives shares that sum to 1, or a message', async () => {
    const small = fc.nat(3);
    const rows = fc.array(fc.record({ t: small, g: small, x: small, y: small }), {
      minLength: 1,
      maxLength: 14,
    });
    const property = fc.asyncProperty(rows, async (table) => {
      const { split, importance, problems } = await analyzeRows(table, MODEL).catch(
        (error) => error,
      );
      if (problems) return /too few/.test(problems[0].message);
      if (split === null) return new Set(table.map(({ y }) => y)).size === 1;
      expect(split.persona + split.text + split.residual).toBeCloseTo(1, 9);
      expect(Math.min(split.persona, split.text, split.residual)).toBeGreaterThanOrEqual(0);
      expect(Object.values(importance).every(Number.isFinite)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('the chance level', () => {
  /** Annotators differ a lot, for reasons that have to do with their group only by `effect`. */
  function simulateAnnotators(effect, seed) {
    const random = createSeededRandom(seed);
    return Array.from({ length: 24 }, (_, who) => {
      const own = drawNormal(random) + effect * (who % 2);
      return Array.from({ length: 5 }, (_, t) => ({
        who,
        g: who % 8,
        t,
        y: (t / 4 + own + drawNormal(random) / 2).toFixed(2),
      }));
    }).flat();
  }
  const options = { text: 't', persona: ['g'], annotator: 'who' };

  test('takes away what any grouping of annotators would explain', async () => {
    const reports = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((seed) => analyzeRows(simulateAnnotators(0, seed), options)),
    );
    const mean = (value) =>
      reports.reduce((sum, report) => sum + value(report), 0) / reports.length;
    expect(mean(({ marginalR2 }) => marginalR2)).toBeGreaterThan(0.15);
    expect(Math.abs(mean(({ chance }) => chance.net))).toBeLessThan(0.07);
    expect(reports.map(({ verdict }) => verdict.level)).not.toContain('promising');
  });

  test('leaves a real effect, the same for the same seed', async () => {
    const report = await analyzeRows(simulateAnnotators(4, 1), options);
    expect(report).toMatchObject({
      chance: { p: 0.001, annotators: 24 },
      verdict: { level: 'promising', share: report.chance.net },
    });
    expect(await analyzeRows(simulateAnnotators(4, 1), options)).toEqual(report);
  });
});

describe.skipIf(noShared)('public data', () => {
  const files = ['popquorn-offensiveness.csv', 'sbic-dev.csv', 'anes-2012-vote.csv'];
  const readReference = (file) =>
    JSON.parse(readFileSync(getSharedPath('data', 'reference.json'), 'utf8')).variance[file];

  test.each(files)('%s matches lme4 and lm', async (file) => {
    const known = readReference(file);
    const report = await analyzeVariance(getSharedPath('data', file), known);
    for (const name of [
      'rows',
      'texts',
      'coefficients',
      'marginalR2',
      'conditionalR2',
      'r2',
      'adjustedR2',
    ]) {
      if (name in known) expect(report[name], name).toBeCloseTo(known[name], 6);
    }
    for (const name of known.persona)
      expect(report.importance[name]).toBeCloseTo(known.importance[name], 6);
  });

  test("most of POPQUORN's share is chance", { timeout: 60_000 }, async () => {
    const { chance, verdict } = await analyzeVariance(getSharedPath('data', files[0]), {
      ...readReference(files[0]),
      annotator: 'user_id',
    });
    // 60 shuffles in lme4 gave 0.020, with a standard error of 0.001.
    expect(chance.mean).toBeGreaterThan(0.018);
    expect(chance.mean).toBeLessThan(0.024);
    expect(verdict.level).toBe('little');
  });
});
