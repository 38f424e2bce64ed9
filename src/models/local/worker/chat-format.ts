import { Template } from '@huggingface/jinja';
import { getErrorMessage } from '../../../input/problem.ts';
import type { Message } from '../../../persona/message.ts';
import { ModelError } from '../../errors.ts';
import type { Encode } from './engine.ts';

export interface Vocabulary {
  chatTemplate: string;
  bosText: string;
  eosText: string;
  /** Set when every prompt has to start with it. */
  firstToken?: number;
  /** The spellings of special tokens, such as `<|im_start|>`. */
  reserved: string[];
  /** Turns reserved spellings into their special tokens. */
  tokenize(text: string): number[];
}

// Both are Unicode noncharacters, reserved for internal use.
/** The text on each side of it is tokenized separately. */
const BREAK = '\uFDD0';
const REPLY = '\uFDD1';

/** Puts messages into the model's own chat template, where only the template writes special tokens. */
export function createChatEncoder(vocabulary: Vocabulary): (messages: Message[]) => Encode {
  const template = new Template(vocabulary.chatTemplate);
  const spellings = vocabulary.reserved.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const reservedStart = new RegExp(`(?=${spellings.join('|') || '(?!)'}).`, 'gsu');
  const escapeSpecialTokens = (text: string): string =>
    text.replaceAll(REPLY, '').replace(reservedStart, `$&${BREAK}`);
  const tokenize = (text: string): number[] =>
    text.split(BREAK).flatMap((piece) => vocabulary.tokenize(piece));

  /** Renders a complete assistant turn and truncates it at its content, which skips a reasoning block. */
  function render(messages: Message[]): string {
    const text = template.render({
      messages: [...messages, { role: 'assistant', content: REPLY }],
      bos_token: vocabulary.bosText,
      eos_token: vocabulary.eosText,
      enable_thinking: false,
    });
    if (!text.includes(REPLY)) throw new Error('it leaves out the reply');
    // Some templates drop a role that they do not know, and the persona with it.
    const omitted = messages.find(({ content }) => !text.includes(content.trim()));
    if (omitted) throw new Error(`it leaves out the ${omitted.role} message`);
    return text.slice(0, text.indexOf(REPLY));
  }

  function renderAnyRoles(messages: Message[]): string {
    try {
      return render(messages);
    } catch (error) {
      const [first, second, ...rest] = messages;
      if (first?.role === 'system' && second?.role === 'user') {
        // As llama-server does for a model that has no system role.
        const content = `${first.content}\n${second.content}`;
        return renderAnyRoles([{ role: 'user', content }, ...rest]);
      }
      const message = `This model's chat template does not take these messages: ${getErrorMessage(error)}.`;
      throw new ModelError('bad-request', message);
    }
  }

  return (messages) => {
    const prompt = renderAnyRoles(
      messages.map(({ role, content }) => ({ role, content: escapeSpecialTokens(content) })),
    );
    // A reply can merge with the text just before it, but not across a special token.
    const tailStart = [...prompt.matchAll(reservedStart)].at(-1)?.index ?? 0;
    const head = tokenize(prompt.slice(0, tailStart));
    const { firstToken } = vocabulary;
    return (reply) => {
      const tokens = head.concat(tokenize(prompt.slice(tailStart) + escapeSpecialTokens(reply)));
      return firstToken === undefined || tokens[0] === firstToken
        ? tokens
        : [firstToken, ...tokens];
    };
  };
}
