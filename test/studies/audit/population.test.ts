import { mean, sampleCorrelation, sampleStandardDeviation } from 'simple-statistics';
import { describe, expect, it } from 'vitest';
import { loadStudyText, planWithoutCheck, withKeys } from '../../support/studies.ts';

async function drawPersonas(yaml, files = {}, template = '{{json persona}}') {
  const { study, messages } = await loadStudyText(withKeys(yaml, template), files);
  expect(messages).toEqual([]);
  return study.population.byTrial.map((index) => study.population.personas[index]);
}
const getColumn = (personas, name) => personas.map((persona) => persona[name]);
const getShare = (values, value) => values.filter((one) => one === value).length / values.length;

describe('distributions', () => {
  it('gad-7-norm matches the norm sample', async () => {
    const personas = await drawPersonas('population: gad-7-norm\ntrials: 2000');
    const [ages, sexes] = [getColumn(personas, 'age'), getColumn(personas, 'sex')];
    expect(getShare(sexes, 'woman')).toBeCloseTo(0.536, 2);
    expect(mean(ages)).toBeCloseTo(48.4, 1);
    expect(sampleStandardDeviation(ages)).toBeCloseTo(18, 1);
    expect(Math.min(...ages)).toBeGreaterThanOrEqual(18);
    const isWoman = sexes.map((sex) => Number(sex === 'woman'));
    expect(Math.abs(sampleCorrelation(ages, isWoman))).toBeLessThan(0.02);
  });

  it('draws lists, ranges and normals', async () => {
    const yaml =
      'population: { a: [x, y], b: { min: 0, max: 3 }, c: { mean: 5, sd: 2, decimals: 2 } }';
    const personas = await drawPersonas(`${yaml}\ntrials: 1000`);
    expect(getShare(getColumn(personas, 'a'), 'x')).toBeCloseTo(0.5, 2);
    for (const b of [0, 1, 2, 3])
      expect(getShare(getColumn(personas, 'b'), b)).toBeCloseTo(0.25, 2);
    expect(sampleStandardDeviation(getColumn(personas, 'c'))).toBeCloseTo(2, 1);
  });

  it.each([
    ['{ a: { mean: 5 } }', 'Give mean and sd'],
    ['{ a: { mean: 5, sdd: 2 } }', 'Did you mean "sd"?'],
    ['{ a: { mean: 5, sd: -2 } }', '"population.a.sd"'],
    ['{ a: { mean: 5, sd: 0 } }', 'It must be above 0.'],
    ['{ a: { x: -1 } }', '"population.a.x": The least is 0.'],
    ['{ file: p.csv, wieght: w }', 'Did you mean "weight"?'],
    ['{ a: { mean: 5, sd: 9, min: 0, max: 10 } }', 'No values from 0 to 10'],
    ['{ a: { x: 0 } }', 'a weight above 0'],
    ['gad7-norm', 'Did you mean "gad-7-norm"?'],
  ])('refuses %s', async (population, message) => {
    const { messages } = await loadStudyText(
      withKeys(`population: ${population}`, '{{json persona}}'),
    );
    expect(messages.join()).toContain(message);
  });
});

describe('tables', () => {
  const files = { 'p.csv': 'Job Title;Age;Zip;W\nCook;30,5;01234;3\ncook;0;5;1\nVet;50;6;0\n' };

  it('uses every row before any twice, under the names that the template gives', async () => {
    const personas = await drawPersonas('population: p.csv\ntrials: 6', files, '{{job_title}}');
    for (const round of [personas.slice(0, 3), personas.slice(3)]) {
      expect(round.toSorted((a, b) => a.age - b.age)).toEqual([
        { job_title: 'Cook', age: 0, zip: '5', w: 1 },
        { job_title: 'Cook', age: 30.5, zip: '01234', w: 3 },
        { job_title: 'Vet', age: 50, zip: '6', w: 0 },
      ]);
    }
  });

  it.each([
    ['age,job\n30,vet\nNA,NA\nN/A,cook', ['', '', 30]],
    ['age,job\n"45,000",vet\n"50,000",cook\n0,vet', ['0', '45,000', '50,000']],
    ['age,job\n30,vet\n40,cook\n65+,vet\nSource: our panel,', ['30', '40', '65+']],
    ['age,height\n"1,3",1.75\n2,1.8\n"2,10",1.6', ['1,3', '2', '2,10']],
    ['age;job\n1,3;vet\n2;cook\n4,1;vet', ['1,3', '2', '4,1']],
    ['age,job\n#NULL!,vet\n30,cook\n40,vet', ['', 30, 40]],
    ['Panel,Wave two\nage,job\n30,vet\n40,cook\n50,vet', [30, 40, 50]],
  ])('reads the people of %j', async (table, ages) => {
    const template = '{{#if age}}{{age}}{{/if}}';
    const personas = await drawPersonas(
      'population: p.csv\ntrials: 3',
      { 'p.csv': table },
      template,
    );
    expect(getColumn(personas, 'age').sort()).toEqual(ages);
  });

  it('keeps "None" among counts', async () => {
    const table = { 'p.csv': 'kids\nNone\n1\n2\n3+' };
    const { study } = await loadStudyText(
      withKeys('population: p.csv\ntrials: 4', '{{kids}}'),
      table,
    );
    expect(getColumn(study.population.personas, 'kids').sort()).toEqual(['1', '2', '3+', 'None']);
  });

  it('follows weights', async () => {
    const ages = getColumn(
      await drawPersonas('population: { file: p.csv, weight: w }', files),
      'age',
    );
    expect(Math.abs(getShare(ages, 30.5) - 0.75)).toBeLessThan(0.021);
    expect(ages).not.toContain(50);
  });

  it.each(['p.csv', '{ file: p.csv, weight: w }', 'gad-7-norm'])(
    'keeps earlier trials when more are added: %s',
    async (population) => {
      const more = await drawPersonas(`population: ${population}\ntrials: 20`, files);
      expect(await drawPersonas(`population: ${population}\ntrials: 7`, files)).toEqual(
        more.slice(0, 7),
      );
    },
  );

  it('gives a trial one persona in every item and arm', async () => {
    const arms = await planWithoutCheck(
      withKeys('population: p.csv\ncontrols: cue', '{{zip}}'),
      files,
    );
    const listPersonaPrompts = (trial) =>
      new Set(arms.map(({ arm, prompt }) => prompt(trial, arm.parts - 1).messages[0].content));
    expect([0, 1, 2].flatMap((trial) => [...listPersonaPrompts(trial)]).sort()).toEqual([
      '01234',
      '5',
      '6',
    ]);
  });

  it.each([
    ['a,w\nx,1\ny,-1', '{{a}}', 'p.csv:3: error: Column "w": Each row needs a weight'],
    ['a,w\nx,1\n,1', '{{a}}', 'warning: Some rows of p.csv have no "a"'],
    ['a,w\n30,1\nold,1\n40,1', '{{a}}', 'p.csv:3: warning: Column "a" is mostly numbers'],
    ['a,b,w\nx,y,1\n\nz,,', '{{a}}', 'p.csv:4: error: "z" may be a footnote or a value'],
    [
      'a,b,w\nx,y,1\nNote: n,,\nWave 2,,',
      '{{a}}',
      'p.csv:4: warning: Left out as footnotes: "Wave 2"',
    ],
    ['a,w\nx,1\ny,1', 'Hello', "warning: The template uses none of the population's"],
  ])('names the trouble with %j', async (table, template, message) => {
    const text = withKeys('population: { file: p.csv, weight: w }', template);
    expect((await loadStudyText(text, { 'p.csv': table })).messages.join()).toContain(message);
  });
});
