/** The messages that the application would send. */
import { MappedText } from './mapped-text.ts';
import { createPromptError, type LinkedPrompt, type Origin, type TextPiece } from './prompt.ts';
import { PROMPTY_ROLE_LINE, parseRole, type Role } from './roles.ts';
import { renderEngine } from './runtime/engines.ts';
import { evaluateExpression } from './runtime/evaluate.ts';
import { PYTHON_SPACE } from './runtime/python-format.ts';
import { Missing, isDictionary, requireText } from './runtime/values.ts';
import { bindVariables } from './variables.ts';

export interface RenderedMessage {
  role: Role;
  text: MappedText;
}

type Fail = (message: string, origin?: Origin) => never;

/** Nothing is trimmed that the application sends. Throws an InputError at a line of the linked file. */
export function renderLinkedPrompt(
  prompt: LinkedPrompt,
  scope: Record<string, unknown>,
): RenderedMessage[] {
  const { root, dialect, files, syntax } = prompt;
  const variables = bindVariables(prompt, scope);
  const fail: Fail = (message, origin = root.origin) => {
    throw createPromptError(files, origin, message);
  };
  const value = evaluateExpression(root, {
    dialect,
    files,
    variables,
    renderEngine: (template, getSource) => renderEngine(template, getSource, variables, files),
  });
  let messages: RenderedMessage[];
  if (Array.isArray(value)) messages = value.map((entry) => readMessage(entry, fail));
  else if (syntax === 'prompty') messages = splitAtRoleLines(readText(value, fail), prompt, fail);
  else
    messages = splitAtBoundaries(readText(value, fail), syntax === 'dotprompt' ? 'user' : 'system');
  return messages.filter(({ text }) => text.value.trim() !== '');
}

function readText(value: unknown, fail: Fail): MappedText {
  if (value instanceof MappedText || typeof value === 'string') return requireText(value);
  return fail(
    value instanceof Missing
      ? value.message
      : 'This is neither a string nor a list of messages, each with a role and a content.',
  );
}

function readMessage(entry: unknown, fail: Fail): RenderedMessage {
  const { role, content } = isDictionary(entry) ? entry : { role: null, content: null };
  const name = readText(role, fail);
  if (name.pieces.some(({ variable }) => variable !== undefined))
    fail(
      'Data never starts a message, but a role here is a variable. Give the history as an empty list.',
    );
  const parts = Array.isArray(content)
    ? content.map((part) => (isDictionary(part) ? part.text : null))
    : [content];
  return {
    role: readRole(name, fail),
    text: MappedText.join(parts.map((part) => readText(part, fail))),
  };
}

/** "developer" is OpenAI's newer name for the system role. */
function readRole(name: MappedText, fail: Fail): Role {
  const role = parseRole(name.value.replace(/^developer$/i, 'system'));
  return (
    role ??
    fail(
      `The role "${name.value}" cannot be sent. Use system, user or assistant.`,
      name.getOrigin(),
    )
  );
}

/** As dotprompt does, it drops text between two tags that is only white space. */
function splitAtBoundaries(text: MappedText, firstRole: Role): RenderedMessage[] {
  const messages: { role: Role; parts: TextPiece[][] }[] = [{ role: firstRole, parts: [[]] }];
  for (const piece of text.pieces) {
    const { parts } = messages.at(-1)!;
    if (piece.boundary === 'section') parts.push([]);
    else if (piece.boundary) messages.push({ role: piece.boundary, parts: [[]] });
    else parts.at(-1)!.push(piece);
  }
  return messages.map(({ role, parts }) => ({
    role,
    text: new MappedText(
      parts.filter((part) => part.some((piece) => piece.text.trim() !== '')).flat(),
    ),
  }));
}

function splitAtRoleLines(
  rendered: MappedText,
  { isLegacyPrompty }: LinkedPrompt,
  fail: Fail,
): RenderedMessage[] {
  const text = isLegacyPrompty ? rendered : rendered.normalizeLineEnds();
  const image = isLegacyPrompty && /!\[[^\]\n]*\]\(/.exec(text.value);
  if (image && text.slice(image.index, image.index + 1).pieces[0]!.origin)
    fail(
      'This adds an image, and only text can be sent.',
      text.getOrigin(image.index, image.index + 2),
    );
  const messages: RenderedMessage[] = [];
  let [role, offset]: [Role, number] = ['system', 0];
  const addMessage = (end?: number): void =>
    void messages.push({
      role,
      text: text.slice(offset, end).trim(isLegacyPrompty ? PYTHON_SPACE : /\n/),
    });
  for (const { 0: line, 1: name, 2: attributes, index } of text.value.matchAll(PROMPTY_ROLE_LINE)) {
    const isRole = isLegacyPrompty
      ? !attributes &&
        index + line.length < text.value.length &&
        !/^(?:developer|tool)$/i.test(name!)
      : !/^(?:function|tool)$/i.test(name!);
    const [nameStart, colonStart] = [index + line.indexOf(name!), index + line.lastIndexOf(':')];
    if (!isRole || !text.slice(colonStart, colonStart + 1).pieces[0]!.origin) continue;
    const roleName = text.slice(nameStart, nameStart + name!.length);
    if (roleName.pieces.some(({ origin }) => !origin)) {
      const message =
        'Data never starts a message, but this role is a variable. Give the history as an empty list, under "persona".';
      fail(message, text.getOrigin(colonStart, colonStart + 1));
    }
    addMessage(index);
    [role, offset] = [readRole(roleName, fail), index + line.length];
  }
  addMessage();
  return messages;
}
