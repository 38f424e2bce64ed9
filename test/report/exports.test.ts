import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { DOMParser } from 'linkedom';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/input/problem.ts';
import { generateCsvChunks } from '../../src/report/export/csv.ts';
import { EXPORT_FORMATS } from '../../src/report/export/formats.ts';
import { renderJunit } from '../../src/report/export/junit.ts';
import { renderMarkdown, renderMethods } from '../../src/report/export/markdown.ts';
import { generateSvgFiles } from '../../src/report/export/svg.ts';
import { toPrintable, toPrintableLine } from '../../src/report/printable.ts';
import { createReportDocument } from '../../src/studies/documents.ts';
import { writeExport } from '../../src/workflows/exports.ts';
import { createResult } from '../../src/workflows/results.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createShiftResponder } from '../support/simulated-run.ts';
import { getAllReports, simulateAuditReport, simulateEffectRun, GAD, MARKUP } from './fixtures.ts';
import { createJournaledRun } from './journaled-run.ts';

const parseXml = (text) => new DOMParser().parseFromString(text, 'text/xml');
const getFullReport = async () => new Map(await getAllReports()).get('everything');
const BARE_AMPERSAND = /&(?!(amp|lt|gt|quot|#\d+);)/;

describe('CSV', () => {
  const formatCsv = (rows) => [...generateCsvChunks({ columns: ['a', 'b'], rows })].join('');
  const parseCells = (rows) =>
    Papa.parse(formatCsv(rows), { delimiter: ',', newline: '\n' }).data.slice(1, -1);

  test('formulas stay text and negative numbers stay numbers', () => {
    const formulas = ['=1+1', '+A1', '-1+1', '@SUM(A1)', ' =1', '\tx', '=A1\nB', '-1\n=2'];
    expect(parseCells(formulas.map((text) => [text, 0])).map(([a]) => a)).toEqual(
      formulas.map((text) => `'${text}`),
    );
    expect(
      formatCsv([
        [-1.5, '-3'],
        [null, true],
      ]),
    ).toBe('a,b\n-1.5,-3\n,TRUE\n');
  });

  test('any other text comes back as it was', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a,"\n é;=') }).map((rest) => `x${rest}`);
    await fc.assert(
      fc.property(fc.array(fc.tuple(text, text)), (rows) => {
        expect(parseCells(rows)).toEqual(rows);
      }),
      { seed: 1 },
    );
  });

  test('is written as the rows come', () => {
    let made = 0;
    function* rows() {
      while (made < 9000) yield [made++, 0];
    }
    const pieces = generateCsvChunks({ columns: ['a', 'b'], rows: rows() });
    const first = pieces.next().value;
    expect(made).toBeLessThan(3000);
    expect([first, ...pieces].join('').split('\n')).toHaveLength(9002);
  });
});

describe('SVG', () => {
  test('every chart of every report stands alone', async () => {
    for (const [name, report] of await getAllReports())
      for (const { text } of generateSvgFiles(createReportDocument(report))) {
        expect(text, name).not.toMatch(/NaN|var\(--|<style|<img|(?!\n)\p{Cc}/u);
        expect(text, name).not.toMatch(BARE_AMPERSAND);
        expect(text).toMatch(/^<svg [^>]*xmlns="http:\/\/www.w3.org\/2000\/svg"/);
        expect(parseXml(text).querySelector('desc').textContent).toMatch(/\d/);
      }
  });

  test('each part of an audit has its chart, under a safe name of its own', async () => {
    const names = [...generateSvgFiles(createReportDocument(await getFullReport()))].map(
      ({ name }) => name,
    );
    expect(new Set(names).size).toBe(names.length);
    for (const name of names) expect(name).toMatch(/^[a-z\d-]+\.svg$/);
    const titles =
      'in-points model-and-condition effect-size human-sds by-variant each-control dose-and-response recognition total-scores bootstrap item-means persona-group';
    for (const title of titles.split(' ')) expect(names.join(' ')).toContain(title);
  });

  test('the forest plot puts the shift and its interval where the axis says', async () => {
    const report = await simulateAuditReport();
    const [{ shift, shiftCi }] = report.comparisons;
    const svg = parseXml([...generateSvgFiles(createReportDocument(report))][0].text);
    const ticks = [...svg.querySelectorAll('[aria-label="x-axis tick label"] text')].map((tick) => [
      Number(tick.textContent),
      parseFloat(tick.getAttribute('transform').slice('translate('.length)),
    ]);
    const [[low, left], [high, right]] = [ticks[0], ticks.at(-1)];
    const readValue = (node, name) =>
      low + ((node.getAttribute(name) - left) / (right - left)) * (high - low);
    const interval = svg.querySelector('[stroke-width="2"] line');
    expect(readValue(svg.querySelector('circle'), 'cx')).toBeCloseTo(shift, 5);
    expect(readValue(interval, 'x1')).toBeCloseTo(shiftCi[0], 5);
    expect(readValue(interval, 'x2')).toBeCloseTo(shiftCi[1], 5);
  });
});

describe('many files', () => {
  const createResults = async () => [
    {
      file: 'pass.persona',
      document: createReportDocument(
        await simulateAuditReport(`${GAD}\nexpect: { shiftWithin: 3 }`, createShiftResponder(1, 1)),
      ),
    },
    {
      file: 'fail.persona',
      document: createReportDocument(
        await simulateAuditReport(`${GAD}\nexpect: { shiftWithin: 3 }`),
      ),
    },
    { file: 'none.persona', document: createReportDocument(await simulateAuditReport()) },
    { file: MARKUP, document: null, error: `${MARKUP}\n\`\`\`` },
  ];

  test('JUnit tells passes, failures, errors and files with no expectations apart', async () => {
    const text = renderJunit(await createResults());
    const root = parseXml(text).querySelector('testsuites');
    const totals = ['tests', 'failures', 'errors', 'skipped'].map((name) =>
      root.getAttribute(name),
    );
    expect(totals).toEqual(['4', '1', '1', '1']);
    const cases = [...root.querySelectorAll('testcase')].map((each) => each.firstElementChild);
    expect(cases.map(({ localName }) => localName)).toEqual([
      'system-out',
      'failure',
      'skipped',
      'error',
    ]);
    expect(cases[1].getAttribute('type')).toBe('outside');
    expect(cases[3].textContent).toContain(toPrintable(MARKUP));
    expect(text).not.toMatch(BARE_AMPERSAND);
  });

  test('Markdown has a row for each file', async () => {
    const rows = renderMarkdown(await createResults())
      .split('\n')
      .slice(4, 8);
    const parseCells = rows.map((row) => row.split(/(?<!\\)\|/).map((cell) => cell.trim()));
    expect(parseCells.map((row) => row[2])).toEqual(['✓ Met', '✗ Not met', 'None set', '✗ Error']);
    expect(parseCells[3][1].replace(/\\(.)/g, '$1')).toBe(toPrintableLine(MARKUP));
  });

  test('markup stays text in Markdown', async () => {
    const report = await getFullReport();
    const summary = renderMarkdown([
      ...(await createResults()),
      { file: 'all', document: createReportDocument(report) },
    ]);
    for (const text of [summary, renderMethods(report.methods)]) {
      const prose = text.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '');
      expect(prose).toContain('img src');
      expect(prose).not.toMatch(/(?<!\\)[<>`[\]&]/);
    }
  });
});

test('the methods hold the exact prompts', async () => {
  const { methods } = await simulateAuditReport();
  for (const { content } of methods.prompts.flatMap(({ messages }) => messages))
    expect(renderMethods(methods)).toContain(content);
});

test('every format of an audit writes, and makes its directory', async () => {
  const source = await createResult((await createJournaledRun(GAD)).run);
  const directory = join(createTempDirectory(), 'new');
  const names = Object.keys(EXPORT_FORMATS).filter((name) => name !== 'toplines');
  for (const name of names) await writeExport(name, join(directory, name), source);
  expect(readdirSync(directory).sort()).toEqual(names.sort());
  expect(JSON.parse(readFileSync(join(directory, 'json'), 'utf8'))).toEqual(source.report);
  expect(readFileSync(join(directory, 'csv'), 'utf8').trim().split('\n')).toHaveLength(
    1 + 2 * 40 * 7,
  );
});

test('a persona-effect study has a row of CSV for each answer', async () => {
  const path = join(createTempDirectory(), 'a.csv');
  await writeExport('csv', path, await createResult((await simulateEffectRun()).run));
  expect(readFileSync(path, 'utf8').trim().split('\n')).toHaveLength(1 + 2 * 60);
});

test('a path that cannot be written is bad input', async () => {
  const write = writeExport('json', createTempDirectory(), { report: await simulateAuditReport() });
  await expect(write).rejects.toThrow(InputError);
});
