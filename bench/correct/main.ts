// A simulation, not a timing. `npm run bench -- correct [RUNS]`
import {
  CLUSTER_SCENARIOS,
  SCENARIOS,
  simulateClusteredCorrection,
  simulateCorrection,
} from './simulation.ts';

const [runs = '4000'] = process.argv.slice(2);
const LABELLED_COUNTS = [30, 60, 100, 150, 300];
const UNLABELLED_COUNT = 1000;

const printRow = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
const columns = LABELLED_COUNTS.map((count) => `Covers at ${count}, %`);
printRow(['Scenario', ...columns, 'RMSE ratio at 100', 'Width ratio at 100']);
printRow(Array<string>(columns.length + 3).fill('---'));
for (const name of Object.keys(SCENARIOS)) {
  const rates = LABELLED_COUNTS.map((count) =>
    simulateCorrection(name, count, UNLABELLED_COUNT, Number(runs)),
  );
  const { errorRatio, widthRatio } = rates[LABELLED_COUNTS.indexOf(100)]!;
  printRow([
    name,
    ...rates.map(({ coverage }) => (coverage * 100).toFixed(1)),
    ...[errorRatio, widthRatio].map((ratio) => ratio.toFixed(3)),
  ]);
}

const RATER_COUNTS = [25, 100];
console.log();
printRow(['Clustered scenario', ...RATER_COUNTS.map((count) => `Covers at ${count} raters, %`)]);
printRow(Array<string>(RATER_COUNTS.length + 1).fill('---'));
for (const name of Object.keys(CLUSTER_SCENARIOS)) {
  const coverages = RATER_COUNTS.map((count) =>
    simulateClusteredCorrection(name, count, Number(runs)),
  );
  printRow([name, ...coverages.map((coverage) => (coverage * 100).toFixed(1))]);
}
