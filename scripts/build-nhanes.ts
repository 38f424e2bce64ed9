/**
 * Writes the built-in reference and population `nhanes-2017-2018`, which hold weighted summaries only.
 * Usage: node scripts/build-nhanes.ts nhanes-2017-2018-adults.csv
 */
import { writeFileSync } from 'node:fs';
import { Document, isMap, visit } from 'yaml';
import { getPackagePath } from '../src/input/package-files.ts';
import { summarizeReference } from '../src/references/from-table.ts';
import type { ReferenceSummary } from '../src/references/summary.ts';
import { createTable } from '../src/studies/match/analysis/analyze.ts';
import { readTable } from '../src/tables/read-table.ts';
import { getCell } from '../src/tables/table.ts';

const ID = 'nhanes-2017-2018';
const CREDIT =
  'Computed from the National Health and Nutrition Examination Survey 2017-2018 (CDC/NCHS; files DEMO_J, DPQ_J, SMQ_J and BMX_J), a US government work in the public domain: adults, with the examination weights WTMEC2YR. Ages above 80 count as 80.';
const ITEMS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `phq${number}`);
const TOTALS = { phq9_total: ITEMS, phq8_total: ITEMS.slice(0, 8), phq2_total: ITEMS.slice(0, 2) };
const GROUPINGS = ['sex', 'age', 'age_group', 'race', 'education', 'marital_status', 'smoking'];

type Person = Record<string, string>;

const source = await readTable(process.argv[2]!);
const people = Array.from({ length: source.rowCount }, (_, row): Person => {
  const person = Object.fromEntries(
    source.columns.map((column) => [column.name, getCell(column, row)]),
  );
  // Every PHQ figure describes the same people: those who answered all nine items.
  const isComplete = person.phq9_total !== '';
  for (const [name, items] of Object.entries(TOTALS))
    person[name] = isComplete
      ? String(items.reduce((sum, item) => sum + Number(person[item]), 0))
      : '';
  if (!isComplete) for (const item of ITEMS) person[item] = '';
  return person;
});

function createReference(): ReferenceSummary {
  const table = createTable(ID, {
    columns: Object.keys(people[0]!),
    rows: people.map(Object.values<string>),
  });
  const scores = [[], ITEMS, ['phq9_total']];
  const demographics = [
    [],
    ['age', 'sex'],
    ['age', 'sex', 'race', 'education'],
    ['age', 'sex', 'bmi'],
  ];
  const summary = summarizeReference(
    table,
    {
      columns: [...Object.keys(TOTALS), ...ITEMS, ...GROUPINGS, 'bmi', 'income_to_poverty'],
      by: GROUPINGS,
      weight: 'weight',
      psu: 'psu',
      strata: 'stratum',
      cutoffs: Object.entries({ phq9_total: 10, phq8_total: 10, phq2_total: 3 }).map(
        ([column, cutoff]) => ({ column, cutoff }),
      ),
    },
    {
      breaks: { age: [30, 45, 65] },
      scales: Object.values(TOTALS),
      duplicates: [
        ...scores.flatMap((first) => demographics.map((second) => [...first, ...second])),
        ['sex', 'phq9_total'],
        TOTALS.phq8_total,
        TOTALS.phq2_total,
      ].filter(({ length }) => length > 1),
    },
  );
  return { ...summary, credit: CREDIT, defaultBy: [['sex'], ['age', 'age_group']] };
}

type Given = Record<string, string | [number, number]>;

/** Percentages of `name` among the people of each combination of `conditions`. */
function tabulateShares(name: string, ...conditions: Given[][]): object[] {
  const toLevel = (cell: string): string => ({ Female: 'woman', Male: 'man' })[cell] ?? cell;
  const combinations = conditions.reduce(
    (all, own) => all.flatMap((first) => own.map((second) => ({ ...first, ...second }))),
    [{}],
  );
  const sumWeights = (members: Person[]): number =>
    members.reduce((sum, { weight }) => sum + Number(weight), 0);
  return combinations.map((given) => {
    const members = people.filter(
      (person) =>
        person[name] !== '' &&
        Object.entries(given).every(([variable, level]) =>
          typeof level === 'string'
            ? toLevel(person[variable]!) === level
            : Number(person[variable]) >= level[0] && Number(person[variable]) <= level[1],
        ),
    );
    const weights = [...Map.groupBy(members, (person) => toLevel(person[name]!))]
      .map(
        ([level, own]) =>
          [level, Number(((100 * sumWeights(own)) / sumWeights(members)).toFixed(2))] as const,
      )
      .sort();
    return { given, weights: Object.fromEntries(weights) };
  });
}

function createPopulation(): string {
  const listLevels = (name: string): Given[] =>
    source
      .column(name)
      .values.filter(Boolean)
      .toSorted()
      .map((level) => ({ [name]: level }));
  const listAges = (...starts: number[]): Given[] =>
    starts.map((start, index) => ({ age: [start, (starts[index + 1] ?? 81) - 1] }));
  const sexes: Given[] = [{ sex: 'woman' }, { sex: 'man' }];
  const document = new Document(
    {
      sex: tabulateShares('sex'),
      age: tabulateShares('age', sexes),
      age_group: tabulateShares('age_group', listAges(18, 30, 45, 65)),
      race: tabulateShares('race', listAges(18, 30, 45, 65)),
      education: [
        ...tabulateShares('education', listAges(18, 22).slice(0, 1)),
        ...tabulateShares('education', listAges(22, 45), listLevels('race')),
      ],
      marital_status: tabulateShares('marital_status', sexes, listAges(18, 22, 30, 45, 65)),
      smoking: [
        ...tabulateShares('smoking', listAges(18, 22).slice(0, 1)),
        ...tabulateShares('smoking', listAges(22, 45, 65), listLevels('education')),
      ],
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, { Pair: (_, { value }) => void (isMap(value) && (value.flow = true)) });
  document.commentBefore = ` ${CREDIT}\n Percentages, each given earlier variables. Ages 18 and 19 have the education and marital status of ages 20 and 21.`;
  return document.toString({ lineWidth: 0 });
}

const roundNumber = (_: string, value: unknown): unknown =>
  typeof value === 'number' ? Number(value.toPrecision(9)) : value;
writeFileSync(
  getPackagePath('references', `${ID}.json`),
  `${JSON.stringify(createReference(), roundNumber)}\n`,
);
writeFileSync(getPackagePath('populations', `${ID}.yaml`), createPopulation());
