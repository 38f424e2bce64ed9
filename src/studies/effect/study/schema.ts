import * as z from 'zod';
import { allowOneOrMore, commonKeys, createExpectSchema } from '../../common/schema.ts';
import { EFFECT_CONTROLS, SAMPLINGS } from './study.ts';

export const DEFAULT_SAMPLE = 600;
const MAX_REORDERINGS = 50;

const word = z.union([z.string(), z.number(), z.boolean()]);
const column = z.union([z.string().min(1), z.number()]);
const options = z.union([z.array(word), z.record(z.string(), word)]);

const codeList = z.union([word, z.array(word), z.record(z.string(), allowOneOrMore(word))]);

/** `true` stands for every question. */
const kindList = z.union([z.boolean(), column, z.array(column)]);

const question = z.strictObject({
  text: z.string().min(1).describe('Fills {{question}}.'),
  options: options.optional().describe("Its own options, in place of the study's."),
});

const dataset = z.strictObject({
  file: z.string().min(1).describe('A table with one rating a row: CSV, TSV, xlsx or JSON Lines.'),
  rating: column.optional().describe("The column with people's ratings."),
  questions: z
    .record(z.string(), z.union([z.string().min(1), question]))
    .optional()
    .describe('For a survey, in place of rating: each answer column with its wording.'),
  text: column.optional().describe('The column with the rated text, or its ID.'),
  annotator: column.optional().describe('The column that says who gave the rating.'),
  persona: z
    .union([column, z.array(column).min(1), z.record(z.string(), z.array(column).min(1))])
    .describe('The columns that describe the person, or several named sets of them.'),
  numeric: allowOneOrMore(column)
    .optional()
    .describe('Persona columns that are quantities, not categories.'),
  weight: column.optional().describe('The column of survey weights.'),
  nominal: kindList.optional().describe('Questions whose options have no order, such as religion.'),
  ordered: kindList
    .optional()
    .describe('Questions whose options are a scale, where that is unclear.'),
  missing: codeList
    .optional()
    .describe('Codes that mean "no answer": a list, or a list for each column.'),
  valid: codeList
    .optional()
    .describe('Real values that look like codes for "no answer", such as { age: 99 }.'),
  codes: z
    .record(z.string(), z.record(z.string(), word))
    .optional()
    .describe('Words for the prompt in place of codes, as in gender: { 1: man, 2: woman }.'),
  sample: z
    .union([z.int().min(2), z.enum(['all'])])
    .optional()
    .describe(`How many ratings to ask, or all. The default is ${DEFAULT_SAMPLE}.`),
  unlabelled: z
    .union([z.int().min(0), z.enum(['all'])])
    .optional()
    .describe('How many people with no answer to ask too, or all, for persona correct.'),
  sampling: z
    .enum(SAMPLINGS)
    .default('random')
    .describe('stratified draws evenly from texts with each kind of disagreement and mean rating.'),
});

const expectationKeys = {
  maeGainAbove: z
    .number()
    .optional()
    .describe("The MAE gain's whole interval must lie above this."),
  kappaGainAbove: z
    .number()
    .optional()
    .describe('The same for kappa, which nominal questions have too.'),
  distanceBelow: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe("The largest total variation distance from people's answers, such as 0.1."),
  allOptionsChosen: z
    .boolean()
    .optional()
    .describe('The model must choose every option that people chose.'),
};

/** The keys that only a study of the persona effect has. */
const datasetKeys = {
  dataset: dataset.describe(
    "People's ratings, to test whether a persona helps a model predict them.",
  ),
  options: options
    .optional()
    .describe('The ratings with their words, as in { 1: rude, 2: polite }, in the order shown.'),
  reorderings: z
    .int()
    .min(0)
    .max(MAX_REORDERINGS)
    .default(0)
    .describe("Extra arms with the persona's sentences in other orders."),
};

export const effectSchema = z.strictObject({
  ...commonKeys,
  ...datasetKeys,
  controls: allowOneOrMore(z.enum(EFFECT_CONTROLS))
    .optional()
    .describe("mismatched adds an arm with someone else's persona."),
  expect: createExpectSchema(expectationKeys, 'Expectations for single questions, by column.'),
});

export type EffectKeys = z.output<typeof effectSchema>;
