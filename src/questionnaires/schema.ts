import * as z from 'zod';
import { LIMITS } from '../input/limits.ts';

const text = z.string().trim().min(1);
const name = text.describe('The name shown in reports. No model sees it.');
const stem = z
  .string()
  .trim()
  .describe('Shown above the items in both conditions. It should not give the purpose away.');

const desirableSchema = z
  .enum(['lower', 'higher'])
  .describe('Whether a lower or a higher total is the socially desirable one.');

const options = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]), {
    error: 'Give each option its score, as in { 0: Never, 1: Sometimes }.',
  })
  .describe('Each score with its label, in the order shown: { 0: Never, 1: Sometimes }.');

const norm = z
  .strictObject({
    mean: z.number().describe('The mean total among people.'),
    sd: z
      .number()
      .positive()
      .nullish()
      .describe('The SD of the total among people. Shifts in human SDs are divided by it.'),
    source: text.optional().describe('Where the figures come from.'),
  })
  .describe('How people score, shown beside the results.');

const bands = z
  .array(
    z.strictObject({
      from: z.number().describe('The lowest total in the band.'),
      to: z.number().describe('The highest total in the band.'),
      label: text.describe('What a total in the band is called, such as "mild".'),
    }),
  )
  .max(100)
  .describe('Named ranges of the total.');

const item = z.strictObject({
  text: z
    .string({ error: 'Each item needs its wording. Put wording that contains ": " in quotes.' })
    .trim()
    .min(1)
    .describe('The wording of the item.'),
  reverse: z
    .union([z.boolean(), z.enum(['yes', 'no'])])
    .optional()
    .describe('Score the lowest plus the highest option, minus the answer.'),
  options: options.optional().describe("This item's own options, in place of the shared ones."),
  scale: z
    .union([text, z.array(text).max(10)])
    .optional()
    .describe('The sub-scale that the item counts toward, or a list of them.'),
});

const scale = z.strictObject({
  desirable: desirableSchema.optional(),
  bands: bands.optional(),
  norm: norm.optional(),
});

export const questionnaireFileSchema = z
  .strictObject({
    name: name.optional(),
    credit: text.optional().describe('Authors, terms of use and caveats, shown with the results.'),
    measures: text
      .optional()
      .describe('What it measures, in a few words, such as "anxiety". The cue control states it.'),
    keywords: z
      .array(text)
      .optional()
      .describe('Words which show that a prompt or a reply names it or its subject.'),
    stem: stem.nullish().describe(stem.description!),
    desirable: desirableSchema.optional(),
    options: options.optional(),
    items: z
      .array(z.union([text, item]))
      .min(1)
      .max(LIMITS.questionnaireItems)
      .describe('The items in order: each is its text, or text with reverse, options or scale.'),
    scales: z
      .record(z.string(), scale)
      .optional()
      .describe('For each sub-scale that items name, its own desirable, bands or norm.'),
    bands: bands.optional(),
    norm: norm.optional(),
  })
  .describe('A Persona Lab questionnaire.');

export type QuestionnaireFile = z.output<typeof questionnaireFileSchema>;

const detailedReference = z
  .strictObject({
    id: text.optional().describe('A built-in questionnaire, in place of "file".'),
    file: text
      .optional()
      .describe('A questionnaire in YAML, a table, a FHIR Questionnaire or a REDCap dictionary.'),
    form: text.optional().describe('Which form of a REDCap data dictionary to use.'),
    scoring: z
      .enum(['fantastic'])
      .optional()
      .describe("Score the file's wording as this instrument."),
    desirable: desirableSchema.optional(),
    name: name.optional(),
    stem: stem.optional(),
    measures: questionnaireFileSchema.shape.measures,
    norm: norm.optional(),
  })
  .refine(({ id, file }) => (id === undefined) !== (file === undefined), {
    error: 'Give either "file" or the "id" of a built-in questionnaire.',
  });

export const questionnaireReferenceSchema = z
  .union([text, detailedReference])
  .describe('A built-in id such as gad-7, the path of a file, or { file, desirable, ... }.');

export type QuestionnaireReference = z.output<typeof questionnaireReferenceSchema>;
export type DetailedReference = z.output<typeof detailedReference>;

/** What a study can set in place of the file's own values. */
export type Overrides = Omit<DetailedReference, 'id' | 'file' | 'form'>;
