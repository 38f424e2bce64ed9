import type { FileResult } from '../document.ts';
import { toPrintable, toPrintableLine } from '../printable.ts';

interface Case {
  name: string;
  problem?: { tag: 'failure' | 'error' | 'skipped'; type?: string };
  message: string;
}

/** A suite for each file and a case for each expectation. */
export function renderJunit(results: FileResult[]): string {
  const suites = results.map((result) => ({ file: result.file, cases: listCases(result) }));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${formatAttributes({ name: 'Persona Lab', ...countCases(suites.flatMap(({ cases }) => cases)) })}>`,
    ...suites.flatMap(({ file, cases }) => [
      `  <testsuite${formatAttributes({ name: file, ...countCases(cases) })}>`,
      ...cases.flatMap((each) => formatCase(file, each)),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');
}

function listCases({ document, error }: FileResult): Case[] {
  const cases = (document?.gate?.cases ?? []).map(({ name, status, message }): Case => ({
    name,
    problem: status === 'pass' ? undefined : { tag: 'failure', type: status },
    message,
  }));
  if (error !== undefined || !document) {
    return [{ name: 'Run', problem: { tag: 'error' }, message: error ?? 'No report.' }, ...cases];
  }
  if (document.gate?.isMeasured === false && cases.every(({ problem }) => !problem)) {
    const problem = { tag: 'failure', type: 'not-measured' } as const;
    return [{ name: 'Measurement', problem, message: document.verdict.text }, ...cases];
  }
  if (cases.length > 0) return cases;
  const message = `The file has no expectations. ${document.headline}`;
  return [{ name: 'Expectations', problem: { tag: 'skipped' }, message }];
}

function countCases(cases: Case[]): Record<string, number> {
  const countTag = (tag: string): number =>
    cases.filter(({ problem }) => problem?.tag === tag).length;
  return {
    tests: cases.length,
    failures: countTag('failure'),
    errors: countTag('error'),
    skipped: countTag('skipped'),
  };
}

function formatCase(file: string, { name, problem, message }: Case): string[] {
  const tag = problem?.tag ?? 'system-out';
  const details = problem ? formatAttributes({ message, type: problem.type }) : '';
  return [
    `    <testcase${formatAttributes({ name, classname: file, file })}>`,
    `      <${tag}${details}>${escapeXml(toPrintable(message))}</${tag}>`,
    '    </testcase>',
  ];
}

function formatAttributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escapeXml(toPrintableLine(String(value)))}"`)
    .join('');
}

function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
