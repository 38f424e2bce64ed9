import { InputError } from '../../input/problem.ts';
import type { Interval } from '../../stats/interval.ts';
import type { ScoreOptions } from '../score/analysis.ts';

/** Each does what the option of the same name does in `persona correct`. */
export interface CorrectOptions extends Partial<ScoreOptions> {
  by?: string | readonly string[];
  cluster?: string | readonly string[];
  margin?: number;
  expectMargin?: number;
  expectWithin?: Interval;
}

export function validateCorrectOptions({
  margin,
  expectMargin,
  expectWithin,
}: CorrectOptions): void {
  for (const [name, value] of Object.entries({ margin, expectMargin })) {
    if (value !== undefined && !(value > 0 && Number.isFinite(value)))
      throw new InputError(`"${name}" must be a number above 0, such as 0.03.`);
  }
  if (expectWithin && !(expectWithin[0] <= expectWithin[1]))
    throw new InputError('"expectWithin" must be two numbers, the lower first.');
}
