/** The error rates of `trials: auto`, and the trials that it takes. */
import { CASES, simulateRounds } from '../../test/support/simulated-rounds.ts';

const RUN_COUNT = Number(process.argv[2] ?? 1000);
const formatPercent = (share: number): string => (100 * share).toFixed(1);

console.log(`${RUN_COUNT} runs of each case. Rates are in percent, and trials are means.\n`);
console.log(
  '| Case | Limit | Passes | Covers | Trials | No limit: significant | Covers | Trials |',
);
console.log('|---|---|---|---|---|---|---|---|');
for (const [name, { shift }] of Object.entries(CASES)) {
  // With a shift the limit is on the boundary, so every pass is wrong.
  const limit = shift || 4;
  const gated = simulateRounds(name, limit, RUN_COUNT);
  const ungated = simulateRounds(name, null, RUN_COUNT);
  const cells = [
    ...[gated.passed, gated.covered].map(formatPercent),
    gated.trials.toFixed(0),
    ...[ungated.significant, ungated.covered].map(formatPercent),
    ungated.trials.toFixed(0),
  ];
  console.log(`| ${name} | ${limit.toFixed(2)} | ${cells.join(' | ')} |`);
}
