import * as z from 'zod';

const level = z.union([z.string(), z.number(), z.boolean()]);

const tableSchema = z.strictObject({
  file: z
    .string()
    .describe('A table with one persona a row, a JSON or YAML list, or a directory of such files.'),
  weight: z.string().optional().describe('The column that says how likely each row is.'),
  keep: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('Columns to store and export for breakdowns, although the template omits them.'),
});

const rangeSchema = z.strictObject({
  mean: z.number().optional().describe('The mean of the values drawn.'),
  sd: z.number().gt(0).optional().describe('Their standard deviation.'),
  min: z.number().optional().describe('The lowest value.'),
  max: z.number().optional().describe('The highest value.'),
  decimals: z.int().min(0).max(10).default(0).describe('Decimal places to keep.'),
});

// A mistyped key in a range must not turn its other keys into weighted levels.
const levelName = z.string().refine((key) => !Object.hasOwn(rangeSchema.shape, key.toLowerCase()));

const distributionSchema = z.union(
  [z.array(level).min(1), rangeSchema, z.record(levelName, z.number().min(0))],
  'Give a range, as { min: 18, max: 65 }, a list, as [nurse, cook], or weights, as { nurse: 3, cook: 1 }.',
);

export const distributionsSchema = z.record(z.string().regex(/^(?!file$)/i), distributionSchema);
export const populationSchema = z.union([z.string(), tableSchema, distributionsSchema]);

export type Range = z.output<typeof rangeSchema>;
export type Distribution = z.output<typeof distributionSchema>;
export type Distributions = z.output<typeof distributionsSchema>;
export type TableKeys = z.output<typeof tableSchema>;
export type PopulationKeys = z.output<typeof populationSchema>;

/** Each is a file in populations/. The descriptions finish "personas drawn from". */
export const BUILT_IN_POPULATIONS: Record<string, string> = {
  'gad-7-norm':
    'distributions that match the GAD-7 norm sample (53.6% women, mean age 48.4, SD 18.0)',
  'nhanes-2017-2018':
    'the weighted distributions of US adults in NHANES 2017-2018 (CDC/NCHS): sex, age, race, education, marital status and smoking',
};
