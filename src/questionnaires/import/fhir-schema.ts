import * as z from 'zod';
import { parseScore } from '../options.ts';

/** The parts of FHIR R4 that the importer reads. */

const number = z.preprocess(
  (value) => (typeof value === 'string' ? (parseScore(value) ?? value) : value),
  z.number(),
);
const valued = {
  valueDecimal: number.optional(),
  valueInteger: number.optional(),
  valueBoolean: z.boolean().optional(),
  valueCode: z.string().optional(),
};
const part = z.object({ url: z.string(), ...valued });
const extension = z.array(part.extend({ extension: z.array(part).default([]) })).default([]);

const concept = z.object({
  system: z.string().optional(),
  code: z.string().optional(),
  display: z.string().optional(),
  property: z.array(z.object({ code: z.string(), ...valued })).default([]),
  extension,
});
const concepts = z.array(concept).optional();

const terminology = z.object({
  resourceType: z.string(),
  id: z.string().optional(),
  url: z.string().optional(),
  concept: concepts,
  compose: z
    .object({ include: z.array(z.object({ system: z.string().optional(), concept: concepts })) })
    .optional(),
  expansion: z.object({ contains: concepts }).optional(),
});

/** Items are checked one level at a time, so that the depth can be limited. */
const children = z.array(z.unknown()).default([]);

export const itemSchema = z.object({
  linkId: z.string().optional(),
  type: z.string().trim().toLowerCase(),
  text: z.string().default(''),
  repeats: z.boolean().optional(),
  enableWhen: z.array(z.unknown()).default([]),
  answerValueSet: z.string().optional(),
  answerOption: z
    .array(
      z.object({
        valueCoding: concept.optional(),
        valueString: z.string().optional(),
        valueInteger: number.optional(),
        extension,
      }),
    )
    .optional(),
  extension,
  item: children,
});

export const resourceSchema = z.object({
  resourceType: z.string(),
  name: z.string().optional(),
  title: z.string().optional(),
  copyright: z.string().optional(),
  contained: z.array(terminology).default([]),
  item: children,
});

export type Concept = z.output<typeof concept>;
export type Terminology = z.output<typeof terminology>;
export type FhirItem = z.output<typeof itemSchema>;
