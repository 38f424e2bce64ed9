import { InputError, getSourceLocation } from '../../input/problem.ts';
import { normalizeName } from '../../input/suggest.ts';
import type { YamlSource } from '../../input/yaml.ts';
import { commonKeys } from './schema.ts';

/** Lower case only: a pasted prompt may well begin "Persona:" or "Model:". */
const KEY = '(?:model|questionnaire|trials|seed|config|population|dataset):\\s';
const STARTS_WITH_KEY = new RegExp(`^\\s*${KEY}`);
const FENCE_ABOVE_KEY = new RegExp(`^---+[ \\t]*[\\r\\n]+(?:#.*[\\r\\n]+){0,20}${KEY}`, 'm');
const SETTINGS = Object.keys(commonKeys.config.unwrap().shape);
const COMMON_VARIABLES = ['age', 'sex', 'gender', 'job', 'occupation', 'role'];

/** The errors that a schema would miss, or describe badly. Throws an InputError. */
export function checkFrontMatter(yaml: YamlSource): void {
  const { file, value } = yaml;
  const fileStart = getSourceLocation(file, { start: 0, end: 0 });
  if (STARTS_WITH_KEY.test(file.text)) {
    const message =
      'These keys would be sent to the model. Put a line of "---" above and below them.';
    throw new InputError(message, fileStart);
  }
  const fence = value === null && FENCE_ABOVE_KEY.exec(file.text);
  if (fence) {
    const message =
      'These keys would be sent to the model, since their "---" is not the first line. Move the text above it, or make it a comment with "#".';
    throw new InputError(
      message,
      getSourceLocation(file, { start: fence.index, end: fence.index + 3 }),
    );
  }
  if (value === null) return;
  if (typeof value !== 'object' || Array.isArray(value)) {
    const message =
      'A first line of "---" starts the front matter, which holds keys. If this is prompt text, delete that line.';
    throw new InputError(message, fileStart);
  }
  for (const key of Object.keys(value)) {
    const matchesAny = (names: string[]): boolean =>
      names.some((name) => normalizeName(name) === normalizeName(key));
    const parent = matchesAny(SETTINGS)
      ? 'config'
      : matchesAny(COMMON_VARIABLES)
        ? 'persona'
        : undefined;
    if (parent === undefined) continue;
    const message = `"${key}" belongs under "${parent}", as in "${parent}: { ${key}: ... }".`;
    throw new InputError(message, getSourceLocation(file, yaml.getKeySpan([key])));
  }
}
