/** Turns a template's one-question prompt into a prompt with earlier turns. */
import type { SourceFile } from '../../../input/problem.ts';
import type { MarkedMessage, Role } from '../../../persona/message.ts';

/** A Unicode noncharacter. */
const TURN_MARKER = '\uFDD2';

/** Rendered in place of the questions block, to find what the template puts around a turn. */
export const MARKER_BLOCK: SourceFile = { path: '_questions.prompt', text: TURN_MARKER };

/** A template's messages, split at the one that holds the questions. */
export interface Frame {
  /** Sent once, at the start. */
  opening: MarkedMessage[];
  /** The text around the questions, in their message. Null if the template lists items itself. */
  wrapper: { role: Role; before: string; after: string } | null;
  /** Ends each call, and never enters the history. */
  closing: MarkedMessage[];
}

export interface Exchange {
  user: MarkedMessage;
  reply: MarkedMessage;
}

/** `messages` were rendered with `MARKER_BLOCK`, for the item whose text is `itemText`. */
export function createFrame(messages: MarkedMessage[], itemText: string): Frame {
  const markerIndex = findLastMessage(messages, TURN_MARKER);
  const index = markerIndex >= 0 ? markerIndex : findLastMessage(messages, itemText);
  const { role, content } = messages.at(index)!;
  const [before = '', after = ''] = content.split(TURN_MARKER);
  return {
    opening: messages.slice(0, index),
    wrapper: markerIndex >= 0 ? { role, before, after } : null,
    closing: index < 0 ? [] : messages.slice(index + 1),
  };
}

/** Whether a turn can be told apart from the persona, which a conversation must send only once. */
export function canHoldConversation({ opening, wrapper }: Frame): boolean {
  return wrapper ? wrapper.role === 'user' : opening.length > 0;
}

/** The user message of the turn with this index. */
export function createTurnMessage(frame: Frame, text: string, index: number): MarkedMessage {
  const { before = '', after = '' } = (isWrapped(frame, index) && frame.wrapper) || {};
  const marks = [{ start: before.length, end: before.length + text.length, variable: 'turn' }];
  return { role: 'user', content: before + text + after, marks };
}

/** The message of a one-question prompt that holds the question, as the turn with this index. */
export function getQuestionMessage(
  frame: Frame,
  messages: MarkedMessage[],
  index: number,
): MarkedMessage {
  const message = messages.at(-1 - frame.closing.length)!;
  const { before = '', after = '' } = frame.wrapper ?? {};
  const { role, content } = message;
  if (isWrapped(frame, index) || !content.startsWith(before) || !content.endsWith(after)) {
    return message;
  }
  return { role, content: content.slice(before.length, content.length - after.length), marks: [] };
}

export function createMessage(role: Role, content: string, variable?: string): MarkedMessage {
  return { role, content, marks: variable ? [{ start: 0, end: content.length, variable }] : [] };
}

export function joinHistory(
  { opening, closing }: Frame,
  history: Exchange[],
  last: MarkedMessage,
): MarkedMessage[] {
  return [...opening, ...history.flatMap(({ user, reply }) => [user, reply]), last, ...closing];
}

/** With no opening the wrapper is the persona itself, and repeating it would hide any drift. */
function isWrapped({ opening }: Frame, index: number): boolean {
  return opening.length > 0 || index === 0;
}

function findLastMessage(messages: MarkedMessage[], text: string): number {
  return messages.findLastIndex(({ content }) => content.includes(text.trim()));
}
