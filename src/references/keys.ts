/** The front matter key `reference`. */
import * as z from 'zod';

/** Each is the file references/ID.json. */
export const BUILT_IN_REFERENCES: Record<string, string> = {
  'nhanes-2017-2018': 'US adults, weighted: PHQ-9, demographics, smoking and BMI',
};

const names = z.union([z.string(), z.array(z.string())]);
const codes = z.array(z.union([z.string(), z.number()]));

const detailedReference = z
  .strictObject({
    id: z.string().optional().describe('A built-in reference, in place of "file".'),
    file: z.string().optional().describe('A table with one person a row.'),
    weight: z.string().optional().describe('The column of survey weights.'),
    psu: z.string().optional().describe("The column of the survey's sampling clusters."),
    strata: z.string().optional().describe("The column of the survey's strata."),
    by: names.optional().describe('The columns that define subgroups, such as [sex, age].'),
    nominal: names.optional().describe('Columns whose codes are categories with no order.'),
    ordered: names.optional().describe('Columns whose codes are a scale.'),
    items: z.array(z.string()).optional().describe("The items of one scale, for Cronbach's alpha."),
    cutoff: z
      .record(z.string(), z.number())
      .optional()
      .describe('Compares the share at or above a value, as in { phq9_total: 10 }.'),
    missing: codes.optional().describe('Codes for no value, as -9 or age=99.'),
    valid: codes.optional().describe('Real values that look like missing-value codes.'),
    labels: z
      .array(z.string())
      .optional()
      .describe('Ordered answers that are words, lowest first.'),
  })
  .refine(({ id, file }) => (id === undefined) !== (file === undefined), {
    error: 'Give either "file" or the "id" of a built-in reference.',
  });

export const referenceSchema = z
  .union([z.string(), detailedReference])
  .describe('The people to compare with: nhanes-2017-2018, a table, or { file, weight, by }.');

export type ReferenceKeys = z.output<typeof referenceSchema>;

/** A name with no dot or slash is an id, as for `population`. */
export function isBuiltInName(source: string): boolean {
  return !/[./\\]/.test(source);
}
