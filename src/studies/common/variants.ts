import { LIMITS } from '../../input/limits.ts';
import { InputError, MAX_PROBLEM_COUNT, getSourceLocation } from '../../input/problem.ts';
import { createUnknownNameProblem } from '../../input/suggest.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import type { Variables } from '../../persona/template.ts';
import type { CommonKeys } from './schema.ts';
import type { LoadContext } from './load-context.ts';
import type { StudyBase, Variant } from './study.ts';

/** With no `variants` key, the variants are those that the template's blocks name. */
export function loadVariants(
  keys: CommonKeys,
  analysis: TemplateAnalysis,
  { yaml }: LoadContext,
): Variant[] {
  const inBlocks = analysis.variants.map(({ name }) => name);
  const declared = (yaml.getVerbatimValue(['variants']) as CommonKeys['variants']) ?? inBlocks;
  const variants = Array.isArray(declared)
    ? [...new Set(declared)].map((name) => ({ name, variables: {} }))
    : Object.entries(declared).map(([name, variables]) => ({ name, variables: variables ?? {} }));

  if (variants.length > LIMITS.variants) {
    const message = `The study has ${variants.length} variants, and the limit is ${LIMITS.variants}.`;
    throw new InputError(message, yaml.getLocation(['variants']));
  }
  const names = variants.map(({ name }) => name);
  const unknown = analysis.variants
    .filter(({ name }) => !names.includes(name))
    .slice(0, MAX_PROBLEM_COUNT);
  if (unknown.length) {
    throw new InputError(
      unknown.map(({ name, file, span }) =>
        createUnknownNameProblem('variant', name, names, file, span),
      ),
    );
  }
  if (keys.variants === undefined && variants.length === 1) {
    const { name, file, span } = analysis.variants[0]!;
    const message = `To compare the prompt with and without this block, add "variants: [plain, ${name}]" to the front matter.`;
    throw new InputError(message, getSourceLocation(file, span));
  }
  const plain = variants.filter(
    ({ name, variables }) => !inBlocks.includes(name) && Object.keys(variables).length === 0,
  );
  if (plain.length > 1) {
    const [first, second] = plain.map(({ name }) => name);
    const message = `"${first}" and "${second}" are the same prompt. Give one a {{#variant "${second}"}} block or variables.`;
    throw new InputError(message, yaml.getLocation(['variants']));
  }
  return variants;
}

/** The wordings to plan: the variants, or the file's only one. */
export function listWordings({ variants }: StudyBase): (Variant | null)[] {
  return variants.length ? variants : [null];
}

/** A persona's variables are there by name, and together as `persona`. */
export function createPersonaScope(...layers: (Variables | undefined)[]): Variables {
  const persona = Object.assign({}, ...layers) as Variables;
  return { persona, ...persona };
}
