// Counts, not timings. `npm run bench -- ablate [rates|cost|built-in] [RUNS]`
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { max, mean } from 'simple-statistics';
import { ablateStudy } from '../../src/index.ts';
import { measureLeaveOneOut, searchPlanted } from './planted.ts';
import { SCENARIOS, simulateSearch, type SearchOutcome } from './scenarios.ts';

const [part, runs] = process.argv.slice(2);
/** The search's constants were chosen on seeds below this. */
const FIRST_SEED = 10_000;

const printRow = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
function printHeader(...labels: string[]): void {
  console.log();
  printRow(labels);
  printRow(labels.map(() => '---'));
}

const listSeeds = (fallbackCount: number): number[] =>
  Array.from({ length: Number(runs ?? fallbackCount) }, (_, index) => FIRST_SEED + index);

function formatRates(outcomes: Pick<SearchOutcome, 'causes' | 'confirmed'>[]): string[] {
  return [
    outcomes.filter(({ causes, confirmed }) => causes.every((cause) => confirmed.includes(cause))),
    outcomes.filter(({ causes, confirmed }) => confirmed.some((each) => !causes.includes(each))),
  ].map(({ length }) => ((100 * length) / outcomes.length).toFixed(1));
}

const RATE_LABELS = ['Finds every cause, %', 'Confirms another segment, %'];

function printRates(): void {
  printHeader('Planted', ...RATE_LABELS, 'Trials, mean', 'Trials, max');
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const outcomes = listSeeds(1000).map((seed) => simulateSearch(scenario, seed));
    const counts = outcomes.map(({ trialCount }) => trialCount);
    printRow([name, ...formatRates(outcomes), mean(counts).toFixed(0), String(max(counts))]);
  }
}

async function printCosts(directory: string): Promise<void> {
  printHeader(
    'Planted',
    'Server takes n',
    ...RATE_LABELS,
    'Answers, mean (max)',
    'Prompt tokens, mean (max)',
  );
  for (const takesN of [true, false]) {
    const rival = await measureLeaveOneOut(directory, SCENARIOS['one cause']!, takesN);
    const server = takesN ? 'yes' : 'no';
    printRow(['leave-one-out', server, '', '', String(rival.answers), String(rival.promptTokens)]);
    for (const [name, scenario] of Object.entries(SCENARIOS)) {
      const outcomes: Awaited<ReturnType<typeof searchPlanted>>[] = [];
      for (const seed of listSeeds(10))
        outcomes.push(await searchPlanted(directory, scenario, seed, takesN));
      const ratios = (['answers', 'promptTokens'] as const).map((field) => {
        const own = outcomes.map((outcome) => outcome[field] / rival[field]);
        return `${mean(own).toFixed(3)}x (${max(own).toFixed(3)}x)`;
      });
      printRow([name, server, ...formatRates(outcomes), ...ratios]);
    }
  }
}

/** The fourth sentence of planted.persona is the symptom. */
async function printBuiltInSearch(directory: string): Promise<void> {
  const start = performance.now();
  const { report } = await ablateStudy(join(import.meta.dirname, 'planted.persona'), {
    target: 'score',
    out: join(directory, 'run'),
  });
  console.log(report.verdict.text);
  printHeader('Segment', 'Effect', '95% CI', 'Confirmed');
  for (const { text, effect, effectCi, confirmed } of report.segments) {
    const interval = effectCi?.map((end) => end.toFixed(1)).join(' to ');
    printRow([text, effect?.toFixed(1) ?? '', interval ?? '', confirmed ? 'yes' : 'no']);
  }
  console.log(
    `\n${report.answerCount} answers in ${((performance.now() - start) / 1000).toFixed(0)} s`,
  );
}

const directory = mkdtempSync(join(tmpdir(), 'persona-ablate-'));
try {
  if (part === undefined || part === 'rates') printRates();
  if (part === undefined || part === 'cost') await printCosts(directory);
  if (part === 'built-in') await printBuiltInSearch(directory);
} finally {
  rmSync(directory, { recursive: true });
}
