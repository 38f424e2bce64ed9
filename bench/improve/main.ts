// Counts, not timings. `npm run bench -- improve [RUNS] [PATTERN]`
import { max, mean } from 'simple-statistics';
import {
  EXHAUSTIVE_ANSWER_COUNT,
  SCENARIOS,
  simulateSearch,
  type SearchOutcome,
} from './scenarios.ts';

const [runs = '160', pattern = ''] = process.argv.slice(2);
/** The search's constants were chosen on seeds below this. */
const FIRST_SEED = 1000;

const printRow = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
const labels = [
  'Scenario',
  'Finds the fix, %',
  'Claims another fix, %',
  'Answers against 16 audits, mean (max)',
];
printRow(labels);
printRow(labels.map(() => '---'));
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (!new RegExp(pattern).test(name)) continue;
  const outcomes: SearchOutcome[] = [];
  for (let seed = 0; seed < Number(runs); seed++)
    outcomes.push(await simulateSearch(scenario, FIRST_SEED + seed));
  const formatRate = (test: (outcome: SearchOutcome) => boolean): string =>
    ((100 * outcomes.filter(test).length) / outcomes.length).toFixed(1);
  const shares = outcomes.map(({ answerCount }) => answerCount / EXHAUSTIVE_ANSWER_COUNT);
  printRow([
    name,
    scenario.isFixable ? formatRate(({ isFound }) => isFound) : '',
    formatRate(({ improved, isFound }) => improved && !(isFound && scenario.isFixable)),
    `${mean(shares).toFixed(3)}x (${max(shares).toFixed(3)}x)`,
  ]);
}
