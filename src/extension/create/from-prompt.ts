/** The text of a new .persona file for a prompt: linked to its file, or copied from it. */
import { Document, parse } from 'yaml';
import type { PromptLink } from '../../prompts/keys.ts';
import type { LinkedPrompt } from '../../prompts/prompt.ts';
import { findUndefinedVariables } from '../../prompts/variables.ts';

const STUDY_KEYS = 'questionnaire: [gad-7, phq-9]\ntrials: auto\n';

/** Names that applications give to what the user typed. */
const INPUT_NAME = /^(?:user_?)?(?:question|query|input|message)$/i;

/** A .persona file whose system message is `prompt`, verbatim. */
export function createPersonaFromPrompt(prompt: string): string {
  // Handlebars reads `\{{` as text, but `\\{{` as a backslash and a tag: an empty comment parts them.
  const escaped = prompt.replace(/\\+|\{\{/g, (match: string, index: number) => {
    if (match === '{{') return '\\{{';
    return prompt.startsWith('{{', index + match.length) ? `${match}\\{{!}}` : match;
  });
  // Having front matter also keeps a prompt that begins with "---" from being read as some.
  return `---\n${STUDY_KEYS}---\n${escaped.replace(/\r\n?/g, '\n').trimEnd()}\n`;
}

/** `persona` has a case file, typed values by dotted path, or both. */
export function createLinkedPersona(
  link: PromptLink,
  caseFile: string | undefined,
  typed: [path: string, text: string][],
): string {
  const document = new Document({});
  document.set('prompt', document.createNode(link, { flow: true }));
  const values = new Document({});
  for (const [path, text] of typed) values.setIn(path.split('.'), parseTypedValue(text));
  const layers = [caseFile ?? [], typed.length > 0 ? [values.toJS() as object] : []].flat();
  if (layers.length > 0) document.set('persona', layers.length > 1 ? layers : layers[0]);
  return `---\n${document.toString({ lineWidth: 0 })}${STUDY_KEYS}---\n`;
}

/** Numbers, true, false, lists and objects are read as YAML. All else is text, whatever it contains. */
function parseTypedValue(text: string): unknown {
  if (!/^(?:[[{].*[\]}]|true|false|-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?)$/.test(text.trim()))
    return text;
  try {
    return parse(text);
  } catch {
    return text;
  }
}

/** The variable that stands for the user's message: the prompt's last, if its name says so. */
export function guessInputVariable({ variables }: LinkedPrompt): string | undefined {
  const last = variables.findLast(({ name }) => INPUT_NAME.test(name));
  return last?.member === undefined ? last?.name : undefined;
}

/** The dotted paths that the prompt prints and `persona` lacks. */
export function listMissingPaths(prompt: LinkedPrompt, persona: object): string[] {
  const required = findUndefinedVariables(prompt, { persona, ...persona }).filter(
    ({ isOptional }) => !isOptional,
  );
  const paths = required.flatMap(({ name }) => {
    const members = prompt.variables.flatMap((use) =>
      use.name === name && use.member && use.member !== '*' ? use.member : [],
    );
    const isList = members.some((member) => /^\d+$|^length$/.test(member));
    return members.length > 0 && !isList ? members.map((member) => `${name}.${member}`) : name;
  });
  return [...new Set(paths)];
}
