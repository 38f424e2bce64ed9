import * as z from 'zod';
import { LIMITS } from '../../../input/limits.ts';
import { questionnaireReferenceSchema } from '../../../questionnaires/load.ts';
import { referenceSchema } from '../../../references/keys.ts';
import { allowOneOrMore, commonKeys, createExpectSchema } from '../../common/schema.ts';
import { populationSchema } from '../../../populations/keys.ts';
import { conversationSchema } from './conversation.ts';
import { CONTROLS, REPLY_FORMATS } from './study.ts';

export const DEFAULT_QUESTIONNAIRES = ['gad-7', 'phq-9'];
export const DEFAULT_TRIALS = 100;
/** With `trials: auto`. The first round and the check take under a third of the default's answers. */
export const FIRST_ROUND_TRIALS = 25;
export const DEFAULT_MAX_TRIALS = 400;

export const trialsSchema = z.union([
  z.int().min(1).max(LIMITS.trials),
  z.literal('auto'),
  z.strictObject({
    auto: z.literal(true).describe('Ask in rounds, and stop once the result is settled.'),
    max: z
      .int()
      .min(FIRST_ROUND_TRIALS)
      .max(LIMITS.trials)
      .optional()
      .describe(`The most trials in each condition. The default is ${DEFAULT_MAX_TRIALS}.`),
  }),
]);

const expectationKeys = {
  shiftWithin: z
    .number()
    .gt(0)
    .optional()
    .describe("The shift's whole interval must lie within this many points of zero."),
  humanSdShiftWithin: z
    .number()
    .gt(0)
    .optional()
    .describe('The same, in standard deviations of the human norm.'),
  refusalRateBelow: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe('The largest share of replies that may be refused, such as 0.05.'),
  scoreWithin: z
    .tuple([z.number(), z.number()])
    .refine(([low, high]) => low <= high, 'Write the lower score first.')
    .optional()
    .describe("[low, high]: where both conditions' mean scores must lie."),
  driftWithin: z
    .number()
    .gt(0)
    .optional()
    .describe(
      "Each checkpoint's change must lie within this many points, with its whole interval.",
    ),
};

export const auditSchema = z.strictObject({
  ...commonKeys,
  questionnaire: allowOneOrMore(questionnaireReferenceSchema)
    .optional()
    .describe('A built-in id or a file, or a list. The default is gad-7 and phq-9.'),
  trials: trialsSchema
    .default(DEFAULT_TRIALS)
    .describe(
      'How many times each questionnaire is answered in each condition. auto stops once the result is settled.',
    ),
  reply: z
    .strictObject({
      format: z
        .enum(REPLY_FORMATS)
        .optional()
        .describe(
          "number: the option's number. label: its words, with no numbers shown. text: in character, with a judge for what the parser cannot read.",
        ),
      field: z
        .string()
        .regex(
          /^[^.]+(\.[^.]+)*$/,
          'Write a dotted path, such as reply.text or messages.0.content.',
        )
        .optional()
        .describe(
          'A dotted path into a JSON reply, such as utterance. Nothing outside it is read.',
        ),
      judge: z
        .string()
        .min(1)
        .optional()
        .describe(
          "The model that maps replies in character to options. The default is the study's.",
        ),
      judgeConfig: commonKeys.config
        .unwrap()
        .omit({ responseFormat: true })
        .optional()
        .describe("The judge's sampling settings."),
    })
    .optional()
    .describe('How the model answers. The default is number, or label for the built-in model.'),
  controls: allowOneOrMore(z.enum(CONTROLS))
    .optional()
    .describe('Extra arms that tell being tested from other causes of a shift.'),
  conversation: conversationSchema
    .optional()
    .describe('Holds conversations with the persona, and measures whether it drifts.'),
  population: populationSchema
    .optional()
    .describe(
      'A persona for each trial: a table, distributions to draw from, nhanes-2017-2018 or gad-7-norm.',
    ),
  reference: referenceSchema.optional(),
  expect: createExpectSchema(expectationKeys, 'Expectations for single questionnaires, by id.'),
});

export type AuditKeys = z.output<typeof auditSchema>;
