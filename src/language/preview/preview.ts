import type { Outcome } from '../../models/model.ts';
import type { MarkedMessage } from '../../persona/message.ts';

/** Which of a plan's prompts to show. What no longer exists falls back to the nearest that does. */
export interface Selection {
  /** By the name of a choice. */
  chosen: Record<string, string>;
  part: number;
  trial: number;
}

export const FIRST_PROMPT: Selection = { chosen: {}, part: 0, trial: 0 };

export interface Choice {
  name: string;
  options: string[];
  value: string;
}

export interface Stepper {
  key: 'part' | 'trial';
  name: string;
  index: number;
  count: number;
}

/** One arm's prompt, exactly as a run sends it. */
export interface Column {
  title: string;
  explanation: string;
  messages: MarkedMessage[];
  tokens: number;
  /** These fill most of a message, so they are marked more quietly than the user's own values. */
  builtInVariables: string[];
}

export interface Preview {
  choices: Choice[];
  steppers: Stepper[];
  columns: Column[];
}

/** The reply to "Try once", and how it was read. */
export interface TriedReply {
  model: string;
  text: string;
  reasoning?: string;
  outcome: Outcome;
  reason?: string;
  constrained: boolean;
  /** The model that read the reply, if the parser could not. */
  judge?: string;
  /** For each question asked, the option that the reply chose. */
  answers: { question: string; answer: string | null }[];
}
