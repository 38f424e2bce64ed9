import * as z from 'zod';
import { SYNTAXES } from './prompt.ts';

const linkSchema = z.strictObject({
  file: z
    .string()
    .min(1)
    .describe("The application's file that holds the prompt. It is parsed, and never run."),
  symbol: z
    .string()
    .min(1)
    .optional()
    .describe('In source code, the constant or function: PROMPT, or Patient.build_prompt.'),
  syntax: z
    .enum(SYNTAXES)
    .optional()
    .describe("The template language. By default the file's extension gives it."),
  input: z
    .string()
    .optional()
    .describe("The prompt's variable for the user's message, which then takes the questions."),
  personaAs: z
    .string()
    .optional()
    .describe("The prompt's name for the whole persona, such as case or self.case."),
  escapeHtml: z
    .boolean()
    .optional()
    .describe('Handlebars and Mustache escape values as HTML unless this is false.'),
  trimBlocks: z.boolean().optional().describe("Jinja's trim_blocks option."),
  lstripBlocks: z.boolean().optional().describe("Jinja's lstrip_blocks option."),
  keepTrailingNewline: z.boolean().optional().describe("Jinja's keep_trailing_newline option."),
});

export const promptSchema = z.union([z.string().min(1), linkSchema]);
export type PromptLink = z.output<typeof linkSchema>;
