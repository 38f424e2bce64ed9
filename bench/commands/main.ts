// Times every command at three sizes, as multiples of a bare Node start. Needs GNU time.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatMegabytes } from '../../src/input/limits.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { startServer } from '../server.ts';
import { getMedianRun, timeProcess, type ProcessTiming } from '../timed.ts';
import { writeSyntheticTable } from '../variance/synthetic-table.ts';

const SCALES = [1, 10, 100];
const START_UP_RUNS = 21;
const CLI = [process.execPath, getPackagePath('dist', 'cli.js')];

const server = await startServer({ latency: 0, n: 'honoured' });
const model = `--base-url ${server.url} --model m`;
const COMMANDS = [
  ['check, population of 1,000 rows', 'check people.persona'],
  ['dry run, the same with 100 trials', `run people.persona ${model} --dry-run`],
  ['run, 5,500 answers', `run audit.persona ${model} --out a`],
  ['run again, nothing to ask', `run audit.persona ${model} --out a`],
  ['report', 'report a'],
  ['report as JSON', 'report a --json'],
  ['export HTML', 'report a --html a.html'],
  ['export CSV', 'report a --csv a.csv'],
  ['export SVG', 'report a --svg charts'],
  ['compare', 'compare a a'],
  ['run, 80 answers with a population', `run few.persona ${model} --out p`],
  ['run, 60 ratings of 1,000', `run effect.persona ${model} --out e`],
  [
    'variance with chance level, 1,000 ratings',
    'variance r.csv --rating rating --text text --persona v1,v2,v3 --annotator annotator',
  ],
  ['score, 1,000 ratings', 'score r.csv --human rating --predicted rating'],
  ['import, 10 items', 'import items.csv --desirable lower'],
] as const;

function writeInputs(directory: string, scale: number): void {
  const createLines = (count: number, line: (index: number) => string): string =>
    Array.from({ length: count * scale }, (_, index) => line(index)).join('\n');
  const createStudyText = (keys: string, text: string): string => `---\n${keys}\n---\n${text}\n`;
  const files = {
    'people.csv': `age,job\n${createLines(1000, (index) => `${18 + (index % 70)},job ${index % 997}`)}`,
    'items.csv': `text,options\n${createLines(10, (index) => `Item ${index},"0, No | 1, Yes"`)}`,
    'people.persona': createStudyText(
      `population: people.csv\ntrials: ${100 * scale}`,
      '{{age}} {{job}}',
    ),
    'few.persona': createStudyText(
      `population: people.csv\nquestionnaire: gad-7\ntrials: ${10 * scale}`,
      '{{age}} {{job}}',
    ),
    'audit.persona': createStudyText(
      `questionnaire: [gad-7, phq-9, audit, lifestyle-25]\ntrials: ${100 * scale}`,
      'You are a nurse.',
    ),
    'effect.persona': createStudyText(
      `dataset: { file: r.csv, rating: rating, text: text, annotator: annotator, persona: [v1, v2], sample: ${60 * scale} }\noptions: { 0: a, 1: b, 2: c, 3: d, 4: e }`,
      '{{#persona}}{{v1}} {{v2}}{{/persona}} {{text}}\n{{> choices}}',
    ),
  };
  mkdirSync(directory);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  writeSyntheticTable(join(directory, 'r.csv'), 200 * scale, true);
}

/** With a bare environment: extra certificates would slow every start alike, and understate the ratio. */
async function runChecked(command: string[], cwd?: string): Promise<ProcessTiming> {
  const run = await timeProcess(command, { cwd, env: { PATH: process.env.PATH } });
  if (run.status !== 0) throw new Error(`${command.join(' ')} failed:\n${run.errors}`);
  return run;
}

const root = mkdtempSync(join(tmpdir(), 'persona-bench-'));
try {
  const [bare, help]: [ProcessTiming[], ProcessTiming[]] = [[], []];
  for (let run = 0; run < START_UP_RUNS; run++) {
    bare.push(await runChecked([process.execPath, '-e', '']));
    help.push(await runChecked([...CLI, '--help']));
  }
  const start = getMedianRun(bare).seconds;
  const ratio = (getMedianRun(help).seconds / start).toFixed(2);
  console.log(
    `A bare Node start takes ${start.toFixed(3)} s. \`--help\` takes ${ratio} times that.\n`,
  );

  for (const scale of SCALES) writeInputs(join(root, String(scale)), scale);
  console.log(
    '| Command, at the first size | Node starts | 10 times the size | 100 times | Peak memory at 100 times |',
  );
  console.log('|---|---|---|---|---|');
  for (const [name, words] of COMMANDS) {
    const runs: ProcessTiming[] = [];
    for (const scale of SCALES) {
      runs.push(await runChecked([...CLI, ...words.split(' ')], join(root, String(scale))));
    }
    const starts = runs.map(({ seconds }) => (seconds / start).toFixed(0));
    console.log(`| ${[name, ...starts, formatMegabytes(runs.at(-1)!.bytes)].join(' | ')} |`);
  }
} finally {
  await server.close();
  rmSync(root, { recursive: true, force: true });
}
