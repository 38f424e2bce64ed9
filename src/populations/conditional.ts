/** Built-in populations whose variables depend on each other, such as marital status on age. */
import * as z from 'zod';
import type { Variables } from '../persona/template.ts';
import { createLowDiscrepancySequence, createWeightedSampler } from './sampling.ts';

const conditionalSchema = z.strictObject({
  /** Earlier variables, each with its level or its lowest and highest value. */
  given: z.record(z.string(), z.union([z.string(), z.tuple([z.number(), z.number()])])),
  weights: z.record(z.string(), z.number().min(0)),
});

export const conditionalsSchema = z.record(z.string(), z.array(conditionalSchema));

/** Each variable is drawn from the first of its distributions whose `given` holds. */
export function drawConditionalPersonas(
  conditionals: z.output<typeof conditionalsSchema>,
  { trials, seed }: { trials: number; seed: number },
): Variables[] {
  const personas = Array.from({ length: trials }, (): Variables => ({}));
  Object.entries(conditionals).forEach(([name, distributions], dimension) => {
    const random = createLowDiscrepancySequence(seed, dimension);
    const samplers = distributions.map(({ given, weights }) => ({
      conditions: Object.entries(given),
      levels: Object.keys(weights).map((level) => (/^\d+$/.test(level) ? Number(level) : level)),
      getIndex: createWeightedSampler(Object.values(weights)),
    }));
    for (const persona of personas) {
      const { levels, getIndex } = samplers.find(({ conditions }) =>
        conditions.every(([variable, level]) =>
          typeof level === 'string'
            ? persona[variable] === level
            : Number(persona[variable]) >= level[0] && Number(persona[variable]) <= level[1],
        ),
      )!;
      persona[name] = levels[getIndex(random())]!;
    }
  });
  return personas;
}
