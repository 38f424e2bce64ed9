/** The `conversation` key, and what a study stores of it. */
import * as z from 'zod';
import { LIMITS } from '../../../input/limits.ts';

export const DEFAULT_CONVERSATION_COUNT = 30;
/** Every turn sends the whole history, so tokens grow with the square of this. */
export const MAX_TURN_COUNT = 500;

const turnSchema = z.string().regex(/\S/, 'A turn cannot be empty.');

export const turnsSchema = z
  .array(z.union([turnSchema, z.number()]))
  .min(1)
  .max(MAX_TURN_COUNT);

export const conversationSchema = z.strictObject({
  turns: z
    .union([turnsSchema, z.string().min(1)])
    .optional()
    .describe("The user's messages: a list, or a file with a JSON or YAML list or one a line."),
  partner: z
    .strictObject({
      model: z.string().min(1).optional().describe("The default is the persona's model."),
      prompt: z.string().regex(/\S/, 'Say who the partner is.').describe('Its system prompt.'),
    })
    .optional()
    .describe("A model that writes the user's messages, in place of turns."),
  checkpoints: z
    .array(z.int().min(0).max(MAX_TURN_COUNT))
    .optional()
    .describe('Asks the items after this many turns. The default is the start, middle and end.'),
  trials: z
    .int()
    .min(1)
    .max(LIMITS.trials)
    .optional()
    .describe("How many conversations. The default is 30, or the file's trials if fewer."),
});

export type ConversationKeys = z.output<typeof conversationSchema>;

/** Run directories store it. It has `turns` or `partner`. */
export interface Conversation {
  /** As many as the last checkpoint. */
  turns?: string[];
  /** Without `model`, each of the study's models is its own partner. */
  partner?: { model?: string; prompt: string };
  /** Turn counts, ascending. There are at least two. */
  checkpoints: number[];
  trials: number;
  /** Never stored. Set for an edited prompt, whose system message may have been removed. */
  allowsEmptyPersona?: boolean;
}

/** An arm whose part i is the persona's reply in turn i + 1, or the partner's message before it. */
export interface TurnDesign {
  condition: 'turn' | 'partner';
  /** The persona's model. */
  model: string;
  variant: string | null;
}

export function isTurnDesign(design: { condition: string }): design is TurnDesign {
  return design.condition === 'turn' || design.condition === 'partner';
}
