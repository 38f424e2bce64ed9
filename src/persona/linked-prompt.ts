/** Joins an application's prompt to a .persona file's own template. */
import { listPromptPassages } from '../prompts/edits.ts';
import type { LinkedPrompt } from '../prompts/prompt.ts';
import { renderLinkedPrompt } from '../prompts/render.ts';
import type { NameReference, TemplateAnalysis } from './analysis.ts';
import {
  reorderSentences,
  toUntrimmedMessages,
  type MarkedMessage,
  type Piece,
  type Reorder,
} from './message.ts';
import type { Variables } from './template.ts';

/** The built-in blocks' variables, which an application knows nothing of. */
const BLOCK_NAMES = ['stem', 'items', 'several', 'sharedOptions', 'choices'];

/** `case.age` may be the persona's `age`, so it counts as a use of both names. */
export function analyzeLinkedPrompt(
  prompt: LinkedPrompt,
): Pick<TemplateAnalysis, 'variables' | 'prose'> {
  const variables = prompt.variables.flatMap(({ name, member, origin: [index, start, end] }) =>
    [name, member === '*' ? 'persona' : (member ?? [])]
      .flat()
      .filter((each) => each !== prompt.input && !BLOCK_NAMES.includes(each))
      .map((each): NameReference => ({
        name: each,
        file: prompt.files[index]!,
        span: { start, end },
        isLinked: true,
      })),
  );
  const prose = listPromptPassages(prompt).flatMap(({ file, ranges }) =>
    ranges.flatMap(({ kind, start, end }) =>
      kind === 'placeholder' ? [] : { name: '', file, span: { start, end }, isLinked: true },
    ),
  );
  return { variables, prose };
}

/**
 * The prompt's messages, then those of the body. If the prompt has an `input`, the body's last
 * message goes there, and its others just before.
 */
export function prependLinkedMessages(
  prompt: LinkedPrompt,
  variables: Variables,
  body: MarkedMessage[],
  reorder?: Reorder,
): MarkedMessage[] {
  const { input } = prompt;
  const question = input === undefined ? undefined : body.at(-1);
  const scope = Object.fromEntries(
    Object.entries(variables).filter(([name]) => !BLOCK_NAMES.includes(name)),
  );
  if (input !== undefined) scope[input] = question?.content ?? '';
  const pieces = renderLinkedPrompt(prompt, scope).flatMap(({ role, text }): Piece[] => {
    const own = text.pieces.map(({ text: content, variable }) => ({ text: content, variable }));
    return [{ role }, ...(reorder && role === 'system' ? reorderSentences(own, reorder) : own)];
  });
  const messages = toUntrimmedMessages(pieces, 'system').slice(1);
  if (!question) return [...messages, ...body];

  const index = messages.findLastIndex(({ marks }) =>
    marks.some(({ variable }) => variable === input),
  );
  for (const message of messages) {
    message.marks = message.marks.flatMap((mark) =>
      mark.variable === input && mark.end - mark.start === question.content.length
        ? question.marks.map((inner) => ({
            ...inner,
            start: inner.start + mark.start,
            end: inner.end + mark.start,
          }))
        : mark,
    );
  }
  const hasSystem = messages[index]?.role === 'system';
  return messages.toSpliced(index + +hasSystem, 0, ...body.slice(0, -1));
}
