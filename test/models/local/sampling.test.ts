import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sampleIndex, applySampling } from '../../../src/models/local/worker/constrained.ts';

const closeTo = (values) => values.map((value) => expect.closeTo(value, 12));

test.each([
  [{ temperature: 1, topP: 1 }, [0.2, 0.5, 0.3]],
  [{ temperature: 0.5, topP: 1 }, [4 / 38, 25 / 38, 9 / 38]],
  [{ temperature: 0, topP: 1 }, [0, 1, 0]],
  [{ temperature: 1e-9, topP: 1 }, [0, 1, 0]],
  [{ temperature: 1, topP: 0.7 }, [0, 5 / 8, 3 / 8]],
  [{ temperature: 0.5, topP: 0.7 }, [0, 25 / 34, 9 / 34]],
  [{ temperature: 1, topP: 0 }, [0, 1, 0]],
])('reshapes with %o', (sampling, expected) => {
  expect(applySampling([0.2, 0.5, 0.3], sampling)).toEqual(closeTo(expected));
});

test('never draws an impossible option', async () => {
  const weights = fc.array(fc.nat(5), { minLength: 1 }).filter((all) => all.some(Boolean));
  const uniform = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  const property = fc.property(weights, uniform, (all, value) => {
    const probabilities = applySampling(all, { temperature: 1, topP: 1 });
    expect(all[sampleIndex(probabilities, () => value)]).toBeGreaterThan(0);
  });
  await fc.assert(property, { seed: 1 });
});
