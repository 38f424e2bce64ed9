/** The `expect` keys of a match, and their evaluation. */
import * as z from 'zod';
import { USES, type Margins, type MatchFindings, type Use } from './analysis/findings.ts';
import { describeUse, USE_NAMES } from './verdict.ts';

const margin = z.number().gt(0).optional();

/** To spread into a kind's `expect`. A margin also expects its use. */
export const matchExpectationKeys = {
  matches: z
    .union([z.enum(USES), z.array(z.enum(USES))])
    .optional()
    .describe(
      'The uses that must be equivalent to the reference: means, spread, subgroups, structure.',
    ),
  meansWithin: margin.describe("Means and shares must be within this many of the reference's SDs."),
  spreadWithin: z
    .number()
    .gt(1)
    .optional()
    .describe("SDs must be within this factor of the reference's, such as 1.25."),
  subgroupsWithin: margin.describe(
    "Groups' means must be within this many of the reference's SDs, and gaps within 3/4 of it.",
  ),
  structureWithin: margin.describe(
    "Correlations must be within this of the reference's, and alpha within half of it.",
  ),
};

/** Not inferred from the keys, since the library's declarations cannot import zod. */
export type MatchExpectations = { matches?: Use | Use[] } & { [Key in `${Use}Within`]?: number };

export interface UseOutcome {
  name: Use;
  /** The key that asks for it. */
  key: keyof MatchExpectations;
  label: string;
  /** All but `pass` fail the gate. */
  status: (typeof GATE_STATUSES)[keyof typeof GATE_STATUSES];
  message: string;
}

const GATE_STATUSES = {
  equivalent: 'pass',
  different: 'fail',
  inconclusive: 'inconclusive',
  'not-checked': 'cannot-check',
} as const;

/** For the option `margins` of `analyzeMatch`. */
export function getMargins(expectations: MatchExpectations): Partial<Margins> {
  const entries = USES.map((use) => [use, expectations[`${use}Within`]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** `findings` must have been analysed with `getMargins(expectations)`. */
export function evaluateExpectations(
  findings: MatchFindings,
  expectations: MatchExpectations,
): UseOutcome[] {
  const margins = getMargins(expectations);
  return USES.filter((use) => use in margins || [expectations.matches].flat().includes(use)).map(
    (use) => ({
      name: use,
      key: use in margins ? `${use}Within` : 'matches',
      label: USE_NAMES[use],
      status: GATE_STATUSES[findings.uses[use].status],
      message: describeUse(findings, use),
    }),
  );
}
