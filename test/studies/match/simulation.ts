/** Splits NHANES in two at random, and plants a fault in the synthetic half. */
import { shuffle } from 'simple-statistics';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { matchRecords, PHQ_ITEMS } from './support.ts';

const MEAN = 3.159;
const MEAN_BY_SEX = { Female: 3.584, Male: 2.709 };

/** Each has the use that must be found different, and the synthetic total. */
export const PLANTED_FAULTS = {
  'shift of 1 point': ['means', (total) => total + 1],
  'halved SD': ['spread', (total) => MEAN + (total - MEAN) / 2],
  'flattened sex gap': ['subgroups', (total, sex) => total - MEAN_BY_SEX[sex] + MEAN],
};

export function matchHalves(people, seed, { plant, size = people.length >> 1, weight } = {}) {
  const shuffled = shuffle(people, createSeededRandom('halves', seed));
  const synthetic = shuffled
    .slice(0, size)
    .map((person) =>
      plant ? { ...person, phq9_total: plant(Number(person.phq9_total), person.sex) } : person,
    );
  const options = plant
    ? { columns: ['phq9_total'], by: ['sex'] }
    : { columns: ['phq9_total', ...PHQ_ITEMS, 'race'], by: ['sex', 'age_group'] };
  const cutoffs = [{ column: 'phq9_total', cutoff: 10 }];
  return matchRecords(
    synthetic,
    shuffled.slice(people.length >> 1),
    { ...options, cutoffs, weight },
    { weight },
  );
}
