import { isAlias, isCollection, isMap, isScalar } from 'yaml';
import { InputError, getSourceLocation } from '../input/problem.ts';
import type { KeyPath, YamlSource } from '../input/yaml.ts';
import type { Option } from './questionnaire.ts';

export const MAX_OPTIONS = 101;

/** Parses `text` as a number with a decimal point or comma. Undefined if it is none. */
export function parseScore(text: string): number | undefined {
  const spelled = text.trim().replace('−', '-').replace(',', '.');
  return /^[-+]?\d+(\.\d+)?$/.test(spelled) ? Number(spelled) : undefined;
}

/** An error message if `options` cannot be asked and scored. */
export function getOptionsError(options: readonly Option[]): string | undefined {
  if (options.length < 2) return 'It needs at least two options.';
  if (options.length > MAX_OPTIONS) return `It has more than ${MAX_OPTIONS} options.`;
  const repeated = options.find(
    ({ value }, index) => options.findIndex((o) => o.value === value) < index,
  );
  return repeated && `Two options score ${repeated.value}, so an answer could not tell them apart.`;
}

/**
 * Reads `{ 3: Often, 0: Never }` from the syntax tree, because a JavaScript object would sort the
 * scores and turn a label such as 1.50 into a number.
 */
export function readOptions(source: YamlSource, path: KeyPath): Option[] {
  const resolveAlias = (node: unknown): unknown =>
    isAlias(node) ? node.resolve(source.document) : node;
  const getSourceText = (node: unknown): string => {
    const scalar = resolveAlias(node);
    return isScalar(scalar) ? (scalar.source ?? '').trim() : '';
  };
  const map = path.reduce<unknown>(
    (node, key) => (isCollection(node) ? resolveAlias(node.get(key, true)) : undefined),
    source.document.contents,
  );
  const options = (isMap(map) ? map.items : []).map((pair): Option => {
    const key = getSourceText(pair.key);
    const value = parseScore(key);
    if (value !== undefined) return { value, label: getSourceText(pair.value) };
    const hint = pair.value
      ? 'Write the score first, as in "0: Never".'
      : 'Write "0: Never", and put a label that contains a comma in quotes.';
    const place = getSourceLocation(source.file, source.getKeySpan([...path, key]));
    throw new InputError(`"${key}" is not a score. ${hint}`, place);
  });
  const errorMessage = getOptionsError(options);
  if (errorMessage)
    throw new InputError(`These options cannot be used. ${errorMessage}`, source.getLocation(path));
  return options;
}
