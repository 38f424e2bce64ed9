// A simulation, not a timing. `npm run bench -- effect [gains|verdicts] [RUNS]`
import { simulateGains, simulateVerdicts, type RaterDesign } from './simulation.ts';

const [part, runs = '1000'] = process.argv.slice(2);
const REPLICATIONS = 200;
const PLANTED_EFFECT = 1.5;

const DESIGNS: [string, number, number, number, number[]][] = [
  ['4 raters, 1 binary column', 4, 60, 4, [2]],
  ['10 raters, 1 binary column', 10, 60, 5, [2]],
  ['10 raters, 3 columns', 10, 60, 5, [2, 3, 4]],
  ['30 raters, 3 columns', 30, 60, 5, [2, 3, 4]],
  ['200 raters, 3 columns', 200, 100, 4, [2, 5, 6]],
  ['200 raters, 1 binary column, 4 a text', 200, 100, 4, [2]],
  ['200 raters, 1 binary column, 24 a text', 200, 25, 24, [2]],
  ['Survey of 600, 1 binary column', 600, 0, 0, [2]],
];

const WEIGHTED_SURVEYS = [
  [150, 0.6],
  [150, 1.1],
  [600, 0.6],
] as const;

function* listDesigns(includesWeighted = false): Generator<[string[], RaterDesign]> {
  for (const [name, personCount, textCount, ratingsPerText, levelCounts] of DESIGNS) {
    for (const hasAnnotator of textCount ? [true, false] : [false]) {
      const design = {
        personCount,
        textCount,
        ratingsPerText,
        levelCounts,
        hasAnnotator,
        effect: 0,
      };
      yield [[name, hasAnnotator ? 'named' : 'none'], design];
    }
  }
  if (!includesWeighted) return;
  for (const [personCount, weightSd] of WEIGHTED_SURVEYS) {
    const design = { personCount, textCount: 0, ratingsPerText: 0, levelCounts: [2], effect: 0 };
    yield [
      [`Survey of ${personCount}, log weights of SD ${weightSd}`, 'none'],
      { ...design, weightSd },
    ];
  }
}

const formatShare = (share: number): string => (share * 100).toFixed(1);
const printRow = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
function printHeader(...labels: string[]): void {
  printRow(['Design', 'Annotator', ...labels]);
  printRow(Array<string>(labels.length + 2).fill('---'));
}

if (part !== 'verdicts') {
  printHeader('Covers 0, %', 'False gain, %', 'Covers a planted gain, %', 'Finds it, %');
  for (const [labels, design] of listDesigns(true)) {
    const cells = [0, PLANTED_EFFECT].flatMap((effect) => {
      const rates = simulateGains({ ...design, effect }, Number(runs), REPLICATIONS);
      const coverages = Object.values(rates.coverage);
      const range = [Math.min(...coverages), Math.max(...coverages)].map(formatShare).join(' to ');
      return [range, formatShare(rates.significant)];
    });
    printRow([...labels, ...cells]);
  }
}
if (part !== 'gains') {
  printHeader('No effect: promising, %', 'Planted: promising, %', 'unclear, %', 'little, %');
  for (const [labels, design] of listDesigns()) {
    const none = await simulateVerdicts(design, Number(runs));
    const planted = await simulateVerdicts({ ...design, effect: PLANTED_EFFECT }, Number(runs));
    const shares = [none.promising, planted.promising, planted.unclear, planted.little];
    printRow([...labels, ...shares.map(formatShare)]);
  }
}
