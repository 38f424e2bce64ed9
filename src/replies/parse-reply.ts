import { InputError } from '../input/problem.ts';
import type { Outcome, Question, ShownOption } from '../models/model.ts';
import { readReply } from './read-reply.ts';

const MAX_ITEMS = 10_000;

export interface ParseReplyOptions {
  /** The number of items that were asked. */
  items: number;
  /** The options that every item showed. `label` may be empty. */
  options: readonly ShownOption[];
}

export interface ParsedReply {
  /** `valid` only if every item has an answer. */
  outcome: Outcome;
  /** For each item, the marker of the chosen option, or null. */
  answers: (string | null)[];
}

/** Parses a model's reply to `items` questions. The grammar is in docs/reading-replies.md. */
export function parseReply(text: string, settings: ParseReplyOptions): ParsedReply {
  validateArguments(text, settings);
  const options = settings.options.map(({ marker, label }) => ({ marker, label }));
  const style = options.every(({ marker }) => /^[a-z]$/i.test(marker)) ? 'letter' : 'number';
  const questions = new Array<Question>(settings.items).fill({ text: '', options });
  const { outcome, choices } = readReply({ text }, { style, questions });
  return {
    outcome,
    answers: choices.map((index) => (index === null ? null : options[index]!.marker)),
  };
}

/** JavaScript callers have no type checks, and a wrong type would only make replies unreadable. */
function validateArguments(text: unknown, settings: Partial<ParseReplyOptions> | undefined): void {
  const { items, options } = settings ?? {};
  const createError = (message: string): InputError => new InputError(`parseReply: ${message}`);
  if (typeof text !== 'string') throw createError(`text must be a string, not ${typeof text}.`);
  if (typeof items !== 'number' || !Number.isInteger(items) || items < 1 || items > MAX_ITEMS) {
    throw createError(`items must be the number of items, an integer from 1 to ${MAX_ITEMS}.`);
  }
  if (!Array.isArray(options) || options.length < 2) {
    throw createError('options must be an array of at least 2 { marker, label } objects.');
  }
  const markers = new Set<string>();
  for (const [index, option] of (options as (Partial<ShownOption> | undefined)[]).entries()) {
    const { marker, label } = option ?? {};
    if (typeof marker !== 'string' || !marker.trim()) {
      throw createError(`options[${index}].marker must be a non-empty string, such as "2" or "B".`);
    }
    if (typeof label !== 'string') {
      throw createError(`options[${index}].label must be a string. Use "" for no label.`);
    }
    if (markers.has(marker)) throw createError(`options[${index}].marker repeats "${marker}".`);
    markers.add(marker);
  }
}
