import { closeSync, openSync, writeSync } from 'node:fs';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';

/** The levels of 15 variables, like those of a large toxicity survey: 53 coefficients in all. */
const LEVELS = [4, 7, 2, 8, 6, 5, 3, 4, 5, 4, 2, 2, 5, 5, 5];
const RATINGS_PER_TEXT = 5;
const RATINGS_PER_ANNOTATOR = 30;
const WORDS =
  'the a you people really think never post about why is not just good wrong café said "this" well, it’s'.split(
    ' ',
  );

export const VARIABLES = LEVELS.map((_, index) => `v${index + 1}`);

/** With `prose`, each text is written out as a quoted comment of about 200 characters. */
export function writeSyntheticTable(path: string, texts: number, prose: boolean): void {
  const random = createSeededRandom('variance benchmark');
  const drawIndex = (count: number): number => Math.floor(random() * count);
  const effects = LEVELS.map((levels) =>
    Array.from({ length: levels }, () => 0.12 * drawNoise(random)),
  );
  const annotators = Array.from(
    { length: Math.ceil((texts * RATINGS_PER_TEXT) / RATINGS_PER_ANNOTATOR) },
    (_, id) => {
      const levels = LEVELS.map(drawIndex);
      return {
        cells: `u${id},${levels.map((level) => `level ${level}`).join(',')}`,
        leaning: levels.reduce((sum, level, index) => sum + effects[index]![level]!, 0),
      };
    },
  );

  const file = openSync(path, 'w');
  writeSync(file, `text,rating,annotator,${VARIABLES.join(',')}\n`);
  for (let id = 0; id < texts; id++) {
    const textEffect = 0.7 * drawNoise(random);
    const words = Array.from({ length: 10 + drawIndex(60) }, () => WORDS[drawIndex(WORDS.length)]);
    const comment = `${words.join(' ')}${id % 10 === 0 ? '\n' : ' '}#${id}`;
    const text = prose ? `"${comment.replaceAll('"', '""')}"` : `t${id}`;
    const rows = Array.from({ length: RATINGS_PER_TEXT }, () => {
      const { cells, leaning } = annotators[drawIndex(annotators.length)]!;
      const rating = Math.round(2 + textEffect + leaning + drawNoise(random));
      return `${text},${Math.min(4, Math.max(0, rating))},${cells}\n`;
    });
    writeSync(file, rows.join(''));
  }
  closeSync(file);
}

/** Bell-shaped, with mean 0 and variance 1. */
function drawNoise(random: Random): number {
  return 2 * (random() + random() + random()) - 3;
}
