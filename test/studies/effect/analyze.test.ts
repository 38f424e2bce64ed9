import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { createEffectAnswerTable } from '../../../src/studies/effect/analysis/answer-table.ts';
import { compareCells } from '../../../src/studies/effect/analysis/disagreement-gains.ts';
import { estimateGains } from '../../../src/studies/effect/analysis/gains.ts';
import { createEffectReport } from '../../../src/studies/effect/report/create-report.ts';
import {
  clampRating,
  toCsv,
  createDatasetKeys,
  loadEffectStudy,
  drawNormal,
  OPTIONS,
  createRater,
  simulateEffect,
  withProbabilities,
} from '../../support/simulated-effect.ts';

const REFUSAL = "I'm sorry, but I can't help with that.";
const report = async (keys, respond, options) =>
  createEffectReport(simulateEffect(await loadEffectStudy(keys), respond, options));

describe('gains', () => {
  test('a planted effect is found, and comes from the right persona', async () => {
    const { verdict, models, targets } = await report(
      `${createDatasetKeys()}\ncontrols: mismatched`,
      createRater(1.5),
    );
    const [{ gains, without, with: withPersona, mismatched, groups }] = models;
    expect(verdict.kind).toBe('helps');
    expect(gains.mae).toMatchObject({
      value: expect.closeTo(without.mae - withPersona.mae, 9),
      significant: true,
    });
    expect(gains.r2.ci[0]).toBeGreaterThan(0);
    expect(mismatched.rightPersona.mae.ci[0]).toBeGreaterThan(0);
    expect(mismatched.anyPersona.mae.value).toBeLessThan(0);
    const harsh = groups.find(({ level }) => level === 'harsh');
    expect(harsh.with.distance).toBeLessThan(harsh.without.distance);
    expect(targets[0].table.marginalR2).toBeGreaterThan(0.2);
  });

  test.each([
    [0, 'no-effect-found'],
    [-1.5, 'hurts'],
  ])('a model that moves by %d: %s', async (effect, kind) => {
    expect((await report(createDatasetKeys(), createRater(effect))).verdict.kind).toBe(kind);
  });

  test('a gain that any persona gives is told apart', async () => {
    const respond = (prompt, random) =>
      prompt.includes('You are') ? createRater(0)(prompt, random) : 'A';
    const { verdict } = await report(`${createDatasetKeys()}\ncontrols: mismatched`, respond);
    expect(verdict.text).toContain('may come from having any persona');
  });

  test('a gain in level alone is not passed off as skill', async () => {
    const level = await report(createDatasetKeys(), (prompt) =>
      prompt.includes('You are') ? 'C' : 'A',
    );
    expect(level.verdict.text).toContain('the persona moves their overall level');
    expect((await report(createDatasetKeys(), createRater(1.5))).verdict.text).not.toContain(
      'overall level',
    );
  });

  test('only ratings that both arms answered count', async () => {
    const respond = (prompt, random) =>
      /harsh/.test(prompt) ? REFUSAL : createRater(0)(prompt, random);
    const { models, notes } = await report(createDatasetKeys(), respond);
    expect(models[0].without.n).toBe(models[0].with.n);
    expect(notes.map(({ text }) => text).join()).toMatch(
      /100% without the persona and \d\d% with the persona.*refused.*both arms answered only \d\d% of the sample/,
    );
  });

  test('refusals in a control arm alone are reported', async () => {
    const study = await loadEffectStudy(`${createDatasetKeys()}\ncontrols: mismatched`);
    const run = simulateEffect(study, (prompt, random, { design }) =>
      design.condition === 'mismatched' ? REFUSAL : createRater(0)(prompt, random),
    );
    expect(createEffectReport(run).notes[0].text).toContain("and 0% with someone else's persona");
  });

  test('a model that cannot be read gets one note, which says so', async () => {
    const { notes, measured, verdict } = await report(createDatasetKeys(), () => 'Hm.');
    expect([measured, verdict.kind]).toEqual([false, 'no-data']);
    expect(notes).toEqual([{ severity: 'warning', text: expect.stringContaining('unreadable') }]);
  });

  test.each([0, 1, 3])(
    'a run with %d answers an arm is plain JSON, and finds nothing',
    async (upTo) => {
      const partial = await report(
        `model: [local/smollm2-135m, ollama/b]\n${createDatasetKeys()}\ncontrols: mismatched\nreorderings: 1`,
        createRater(3),
        { upTo },
      );
      expect(JSON.parse(JSON.stringify(partial))).toEqual(partial);
      expect(partial).toMatchObject({
        complete: false,
        measured: upTo > 0,
        verdict: { kind: upTo ? 'no-effect-found' : 'no-data' },
      });
    },
  );
});

describe('how models are read', () => {
  const respondWithProbabilities = (prompt, random) => {
    const letter = createRater(1.5)(prompt, random);
    return withProbabilities({ [letter === 'A' ? 'B' : 'A']: 0.25, [letter]: 0.75 });
  };

  test('the mean is over the models that were read the same way', async () => {
    const respond = (prompt, random, { model }) =>
      (model === 'ollama/c' ? createRater(0) : respondWithProbabilities)(prompt, random);
    const { models, overall, alpha } = await report(
      `model: [ollama/a, ollama/b, ollama/c]\n${createDatasetKeys()}`,
      respond,
    );
    expect(models.map(({ readFrom }) => readFrom)).toEqual([
      'probabilities',
      'probabilities',
      'text',
    ]);
    expect(overall).toMatchObject([{ models: ['ollama/a', 'ollama/b'] }]);
    expect(overall[0].gains.kappa.value).toBeCloseTo(
      (models[0].gains.kappa.value + models[1].gains.kappa.value) / 2,
      9,
    );
    expect(alpha).toBe(0.05 / 20);
    expect(models[2].expected).toBeNull();
  });

  test('headline metrics use the likeliest option, and the expected score is apart', async () => {
    const run = simulateEffect(await loadEffectStudy(createDatasetKeys()), () =>
      withProbabilities({ A: 0.25, E: 0.75 }),
    );
    const { columns, rows } = createEffectAnswerTable(run);
    const answers = [...rows].map((row) =>
      Object.fromEntries(row.map((value, at) => [columns[at], value])),
    );
    const getMeanError = (score) =>
      answers.reduce((sum, { human }) => sum + Math.abs(human - score), 0) / answers.length;
    const [result] = createEffectReport(run).models;
    expect(answers[0]).toMatchObject({
      predicted: 5,
      expected: expect.closeTo(4, 9),
      condition: 'without',
    });
    expect(result.with.mae).toBeCloseTo(getMeanError(5), 9);
    expect(result.expected.with.mae).toBeCloseTo(getMeanError(4), 9);
  });

  test("one model's two ways are never pooled", async () => {
    const respond = (prompt, random) =>
      /"e10"/.test(prompt) ? 'A' : respondWithProbabilities(prompt, random);
    const { models, notes } = await report(createDatasetKeys(), respond);
    expect(models[0].with.n).toBe(354);
    expect(notes.map(({ text }) => text).join()).toContain('12 answers');
  });

  test('a model that often gives no probabilities is read from text, and loses no answer', async () => {
    const unlikely = { ...withProbabilities({ A: 0.25, E: 0.75 }), text: 'A' };
    const run = simulateEffect(await loadEffectStudy(createDatasetKeys()), (prompt) =>
      prompt.includes('You are') ? 'A' : unlikely,
    );
    const [result] = createEffectReport(run).models;
    expect(result).toMatchObject({ readFrom: 'text', with: { n: 360 }, without: result.with });
    const { columns, rows } = createEffectAnswerTable(run);
    expect(new Set([...rows].map((row) => row[columns.indexOf('predicted')]))).toEqual(
      new Set([1]),
    );
  });
});

test('the heat map finds the texts where the persona helps', async () => {
  // On even texts the groups disagree and the model knows it. On odd ones all agree.
  const getScore = (text, group) => (text % 2 ? 3 : group === 'harsh' ? 1 : 5);
  const rows = Array.from({ length: 240 }, (_, at) => {
    const [text, group] = [Math.floor(at / 6), at % 2 ? 'harsh' : 'mild'];
    return [`e${text}`, at % 50, group, 'north', getScore(text, group)];
  });
  const study = await loadEffectStudy(
    createDatasetKeys(),
    toCsv([['email', 'who', 'group', 'place', 'score'], ...rows]),
  );
  const respond = (prompt, random) => {
    const group = /harsh|mild/.exec(prompt)?.[0];
    return group && random() < 0.9 ? 'ABCDE'[getScore(/e(\d+)/.exec(prompt)[1], group) - 1] : 'C';
  };
  const [{ cells, anova, tukey, differences }] = createEffectReport(
    simulateEffect(study, respond),
  ).disagreement;
  expect(cells.map(({ n }) => n)).toEqual([120, 0, 0, 120]);
  expect([cells[0].gain, cells[3].gain]).toEqual([0, expect.closeTo(1.8, 0)]);
  expect(differences).toMatchObject([{ first: 0, second: 3, difference: cells[3].gain }]);
  expect(differences[0].p).toBeLessThan(1e-6);
  expect(anova.p).toBeLessThan(1e-9);
  expect(tukey).toMatchObject([{ first: 0, second: 3, difference: cells[3].gain }]);
});

test('kinds of text seldom differ when only single texts do', { timeout: 60_000 }, () => {
  const random = createSeededRandom('cells');
  const isFlagged = (seed) => {
    const cells = [0, 1, 2, 3].map((cell) =>
      Array.from({ length: 6 + 3 * cell }, (_, text) => {
        const textGain = drawNormal(random);
        return Array.from({ length: 5 }, () => ({
          text: 100 * cell + text,
          annotator: Math.floor(random() * 60),
          gain: textGain + drawNormal(random),
        }));
      }).flat(),
    );
    return compareCells(cells, { seed, replications: 60 }).some(({ p }) => p < 0.05);
  };
  const flagged = Array.from({ length: 200 }, (_, seed) => isFlagged(seed)).filter(Boolean);
  expect(flagged.length / 200).toBeLessThanOrEqual(0.07);
});

test('a model that knows the true rule reaches the ceiling of a survey, and its mirror image does not', async () => {
  const random = createSeededRandom('survey');
  const rule = { q1: (a) => 2 + 2 * a, q2: (a, b) => 2 + a + b, q3: () => 3 };
  const rows = Array.from({ length: 300 }, (_, at) => {
    const [a, b] = [at % 2, (at >> 1) % 2];
    return [
      a,
      b,
      ...Object.values(rule).map((mean) => clampRating(mean(a, b) + 0.7 * drawNormal(random))),
    ];
  });
  const keys = `dataset: { file: r.csv, questions: { q1: q1, q2: q2, q3: q3 }, persona: { one: [a], both: [a, b] } }\n${OPTIONS}`;
  const template =
    '{{#persona}}a={{a}} {{#if b}}b={{b}}{{/if}}{{/persona}}\n{{question}}\n{{> choices}}';
  const study = await loadEffectStudy(
    keys,
    toCsv([['a', 'b', 'q1', 'q2', 'q3'], ...rows]),
    template,
  );
  const respond = (prompt) =>
    'ABCDE'[rule[/q\d/.exec(prompt)[0]](+prompt.includes('a=1'), +prompt.includes('b=1')) - 1];
  const { ceilings, arms } = createEffectReport(simulateEffect(study, respond));
  expect(arms).toHaveLength(9);
  expect(ceilings[0].points).toHaveLength(6);
  expect(ceilings[0]).toMatchObject({
    share: expect.closeTo(1, 1),
    line: { slope: expect.closeTo(1, 1) },
  });

  const respondReversed = (prompt) => 'EDCBA'['ABCDE'.indexOf(respond(prompt))];
  const backwards = createEffectReport(simulateEffect(study, respondReversed));
  expect(backwards.ceilings[0].share).toBeCloseTo(0, 1);
  expect(backwards.verdict.kind).toBe('hurts');
  expect(backwards.notes[0].text).toContain('R² ignores the direction');
});

test("each metric's spread is shown across orders and paraphrases", async () => {
  const template =
    '{{#persona}}{{#variant "a"}}You are {{group}}. Hello {{place}}.{{/variant}}{{#variant "b"}}Be {{group}}.{{/variant}}{{/persona}} "{{email}}"\n{{> choices}}';
  const study = await loadEffectStudy(
    `${createDatasetKeys()}\nreorderings: 1`,
    undefined,
    template,
  );
  const [result] = createEffectReport(
    simulateEffect(study, (prompt, random) =>
      createRater(prompt.startsWith('Be') ? 0 : 2, 0)(prompt, random),
    ),
  ).models;
  expect(result.reorderings.spread.mae.sd).toBe(0);
  expect(result.paraphrases.wordings.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(result.paraphrases.spread.mae).toMatchObject({
    min: result.with.mae,
    max: result.without.mae,
  });
});

describe('intervals cover, and a model with no gain is seldom flagged', () => {
  const SIMULATIONS = 200;

  // Both arms err in ways of their own for each text and each person, so rows are not independent.
  test.each([
    ['few ratings of each text', 1000, 100],
    ['few texts and people', 30, 25],
    ['a survey', 0, 0],
  ])('%s', { timeout: 60_000 }, (design, texts, people) => {
    const random = createSeededRandom(design);
    const drawEffects = (count) =>
      Array.from({ length: count }, () => [0, 1, 2].map(() => 0.5 * drawNormal(random)));
    let [covered, flagged] = [0, 0];
    for (let seed = 0; seed < SIMULATIONS; seed++) {
      const [ofText, ofPerson] = [drawEffects(texts), drawEffects(people)];
      const drawIndex = (count) => (count ? Math.floor(random() * count) : null);
      const cases = Array.from({ length: 200 }, (_, row) => ({
        row,
        persona: { row },
        content: {},
        text: drawIndex(texts),
        annotator: drawIndex(people),
      }));
      const [human, before, after] = [0, 1, 2].map((arm) =>
        Float64Array.from(cases, ({ text, annotator }) =>
          clampRating(
            3 +
              (ofText[text]?.[arm] ?? 0) +
              (ofPerson[annotator]?.[arm] ?? 0) +
              0.6 * drawNormal(random),
          ),
        ),
      );
      const { gains } = estimateGains({ cases, wording: null }, human, [{ before, after }], {
        seed,
        replications: 60,
        alpha: 0.01,
      });
      if (gains.mae.ci[0] <= 0 && gains.mae.ci[1] >= 0) covered++;
      if (Object.values(gains).some(({ significant }) => significant)) flagged++;
    }
    expect(covered / SIMULATIONS).toBeGreaterThanOrEqual(0.91);
    expect(covered / SIMULATIONS).toBeLessThanOrEqual(0.985);
    expect(flagged / SIMULATIONS).toBeLessThanOrEqual(0.07);
  });
});
