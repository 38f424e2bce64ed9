import { expect, test } from 'vitest';
import { scoreTable } from '../../../src/studies/score/report.ts';
import { analyzeVariance } from '../../../src/studies/variance/analyze.ts';
import { inferColumnKind } from '../../../src/tables/column-kind.ts';
import { createMemoryFiles, readTableText } from '../../support/tables.ts';

/* The expected values are R's:
i<-0:59; d<-data.frame(g=factor(i%%3),x=(i*7)%%11,w=1+(i%%5),y=1+((i*i+i%/%7)%%3)+(i%%3==1))
s<-summary(lm(y~g+x,d,weights=w)); print(c(s$r.squared,s$adj.r.squared),digits=12)
m<-lm(model.matrix(~factor(y)-1,d)~g+x,d,weights=w); m0<-update(m,.~1); print(1-sum(deviance(m))/sum(deviance(m0)),digits=12)
*/
function analyzeRows(options, recode = String) {
  const rows = Array.from({ length: 60 }, (_, i) => {
    const rating = 1 + ((i * i + Math.floor(i / 7)) % 3) + Number(i % 3 === 1);
    return [i % 3, (i * 7) % 11, 1 + (i % 5), i % 10, recode(rating)].join();
  });
  const files = createMemoryFiles(['g,x,w,t,y', ...rows].join('\n'));
  const roles = { rating: 'y', persona: ['g'], numeric: ['x'] };
  return analyzeVariance('t.csv', { ...roles, ...options }, { files });
}

test('weighted least squares equals lm', async () => {
  expect(await analyzeRows({ weight: 'w' })).toMatchObject({
    r2: expect.closeTo(0.374807940925, 9),
    adjustedR2: expect.closeTo(0.341315509188, 9),
  });
});

test.each([
  String,
  (code) => [7, 99, 1, 2][code - 1],
  (code) => ['tea', 'ale', 'milk', 'None'][code - 1],
])('tau does not depend on coding %#', async (recode) => {
  expect(await analyzeRows({ weight: 'w', nominal: true }, recode)).toMatchObject({
    r2: null,
    tau: expect.closeTo(0.123193114664, 9),
  });
});

test('a nominal rating of texts has a split and no R², and takes no weights', async () => {
  const options = { text: 't', nominal: true };
  const { split, marginalR2 } = await analyzeRows(options);
  expect(marginalR2).toBeNull();
  expect((await analyzeRows(options, (code) => (code * 3) % 5)).split.persona).toBeCloseTo(
    split.persona,
    9,
  );
  await expect(analyzeRows({ ...options, weight: 'w' })).rejects.toThrow('weights do not apply');
});

test('score weights its metrics and its topline', async () => {
  const table = await readTableText('h,p,w\n1,1,3\n2,3,1\n3,3,0\n');
  const options = { human: 'h', predicted: 'p', weight: 'w' };
  expect(scoreTable(table, options)).toMatchObject({
    n: 2,
    mae: 0.25,
    topline: [{ human: 0.75 }, { human: 0.25, predicted: 0 }, { human: 0, predicted: 0.25 }],
  });
  expect(scoreTable(table, { ...options, nominal: ['h'] })).toMatchObject({ mae: null, r2: null });
});

test.each([
  ['score', '0 1 2 3', 'ordered'],
  ['region_income', '1 2 3', 'ordered'],
  ['race', '1 2', 'ordered'],
  ['q', '1=Never 2=Sometimes 3=Often', 'ordered'],
  ['q', '1=rude 2=neutral 3=polite', 'ordered'],
  ['q', 'tea ale milk', 'nominal'],
  ['religion', '1 2 3', 'ambiguous'],
  ['q', '1=Catholic 2=None 3=Other', 'ambiguous'],
  ['q', '1=Tea 2=Ale 3=Milk', 'ambiguous'],
])('"%s" with %s is %s', async (name, values, kind) => {
  const table = await readTableText([name, ...values.split(' ')].join('\n'));
  expect(inferColumnKind(table, table.columns, {})).toBe(kind);
});
