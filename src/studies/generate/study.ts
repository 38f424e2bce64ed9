/** The front matter of a cohort, and the study that a run directory stores. */
import * as z from 'zod';
import { LIMITS } from '../../input/limits.ts';
import type { RecordFormat } from '../../models/records.ts';
import { referenceSchema } from '../../references/keys.ts';
import type { ReferenceSummary } from '../../references/summary.ts';
import { commonKeys } from '../common/schema.ts';
import type { StudyBase } from '../common/study.ts';
import { matchExpectationKeys } from '../match/expectations.ts';

export const DEFAULT_COUNT = 100;
const MAX_PER_CALL = 100;
export const MAX_FIELDS = 120;

/** The columns that follow the fields in a cohort's table. */
export const SOURCE_COLUMNS = {
  model: 'cohort_model',
  variant: 'cohort_variant',
  call: 'cohort_call',
};

const typeSchema = z.enum(['number', 'integer', 'boolean', 'text', 'string']);
const valuesSchema = z.array(z.union([z.string(), z.number(), z.boolean()])).min(1);
const fieldSchema = z.union([
  typeSchema,
  valuesSchema,
  z.strictObject({
    type: typeSchema
      .optional()
      .describe('number, integer, boolean or text. The default is number.'),
    values: valuesSchema.optional().describe('The allowed values, in place of "type".'),
    min: z.number().optional().describe('The lowest valid number.'),
    max: z.number().optional().describe('The highest valid number.'),
    description: z.string().optional().describe('What the field means. The model sees it.'),
  }),
]);

const createRateSchema = (description: string): z.ZodOptional<z.ZodNumber> =>
  z.number().gt(0).max(1).optional().describe(description);

export const generateSchema = z.strictObject({
  ...commonKeys,
  generate: z
    .strictObject({
      count: z
        .int()
        .min(1)
        .max(LIMITS.trials)
        .default(DEFAULT_COUNT)
        .describe('How many valid records to get, for each model and variant.'),
      perCall: z
        .int()
        .min(1)
        .max(MAX_PER_CALL)
        .default(1)
        .describe('How many records one reply has. They are analysed as a cluster.'),
      fields: z
        .record(z.string(), fieldSchema)
        .describe(
          'Each field with its type: number, integer, boolean, text, a list of values, or { type, min, max, description }.',
        ),
    })
    .describe('Makes the file a cohort: the model invents records with these fields.'),
  reference: referenceSchema.optional(),
  expect: z
    .strictObject({
      ...matchExpectationKeys,
      invalidRateBelow: createRateSchema(
        'The share of requested records that are invalid must be below this, such as 0.05.',
      ),
      duplicateRateBelow: createRateSchema(
        'The share of records that equal an earlier one must be below this, such as 0.1.',
      ),
    })
    .optional()
    .describe('What every cohort must meet, or the run exits with status 1.'),
});

export type GenerateKeys = z.output<typeof generateSchema>;
export type FieldKeys = z.output<typeof fieldSchema>;
export type CohortExpectations = NonNullable<GenerateKeys['expect']>;

export interface GenerateStudy extends StudyBase, RecordFormat {
  kind: 'generate';
  count: number;
  reference: ReferenceSummary | null;
  expectations: CohortExpectations;
}

export interface GenerateDesign {
  variant: string | null;
}
