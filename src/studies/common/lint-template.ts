import { getSourceLocation, MAX_PROBLEM_COUNT, type Problem } from '../../input/problem.ts';
import { createUnknownNameProblem, formatSuggestion } from '../../input/suggest.ts';
import type { YamlSource } from '../../input/yaml.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import { BUILT_IN_PARTIALS } from '../../persona/load-template.ts';
import type { Value, Variables } from '../../persona/template.ts';
import { isSame, isScalar } from '../../persona/values.ts';
import type { Variant } from './study.ts';

const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
/** Placeholders of other template languages. A group captures the variable, where there is one. */
const PLACEHOLDER = new RegExp(
  [
    // Jinja and Liquid tags and comments.
    String.raw`\{%[^{}]{1,200}?%\}|\{#\s[^{}]{1,200}?#\}`,
    // JavaScript, the shell and Qualtrics. Not the end of LaTeX's "${x}$".
    String.raw`\$\{([^{}\n"]{1,100})\}(?!\$)`,
    // Python's format strings. Not "\{{name}}", LaTeX's "\frac{a}{b}" or a regular expression's "a{2}".
    String.raw`\{(?<!(?:\\\w{0,20}(?:\{[^{}]{0,40}\})?|[{^])\{)([^{}\n":!]{1,60})(?:![rsa])?(?::[^\s{}"]{1,10})?\}`,
    String.raw`%\((${NAME})\)[sd]`,
    String.raw`\$(${NAME})`,
  ].join('|'),
  'gu',
);
/** Such as name, user.name, row['age'] or 0. A single letter in braces is mathematics. */
const PYTHON_FIELD = new RegExp(
  String.raw`^(?=..)${NAME}(?:\.${NAME}(?:\(\))?|\[[^\]]+\])*$|^0$`,
  'u',
);

/** Errors for placeholders such as `{age}`, `${age}` and `{% if %}`, which nothing would fill. */
export function findForeignPlaceholders(
  { prose }: TemplateAnalysis,
  names: readonly string[],
): Problem[] {
  const problems: Problem[] = [];
  for (const { file, span: proseSpan } of prose.filter(({ isLinked }) => !isLinked)) {
    for (const match of file.text.slice(proseSpan.start, proseSpan.end).matchAll(PLACEHOLDER)) {
      const [placeholder, dollarField, pythonField, percentField, bareField] = match;
      const start = proseSpan.start + match.index;
      const span = { start, end: start + placeholder.length };
      const name = (dollarField ?? pythonField ?? percentField ?? bareField)?.trim();
      const isDefined = name !== undefined && names.includes(name);
      // An escaped "\{{" may end the previous run of prose.
      if (pythonField && file.text[start - 1] === '{') continue;
      if (!isDefined && (bareField || (pythonField && !PYTHON_FIELD.test(pythonField)))) continue;
      if (problems.length === MAX_PROBLEM_COUNT) return problems;

      const literal = `{{"${placeholder.replaceAll('"', '\\"')}"}}`;
      const tag = name?.includes(' ') ? `{{[${name}]}}` : `{{${name}}}`;
      const advice = isDefined
        ? `For the variable's value, write ${tag}.`
        : name === undefined
          ? 'Write blocks and comments in Handlebars, as {{#if x}}...{{/if}} and {{! note }}.'
          : 'Define a variable under "persona", and write it in double braces, as {{age}}.';
      const text = isDefined ? tag : literal;
      problems.push({
        severity: 'error',
        message: `${placeholder} would be sent to the model unfilled. ${advice} To send it as text, write ${literal}.`,
        place: getSourceLocation(file, span),
        fix: { title: `Change to ${text}`, span, text },
      });
    }
  }
  return problems;
}

/** A mistyped name would leave a variant with the plain prompt, and its result would mislead. */
export function findUnusedVariantVariables(
  analysis: TemplateAnalysis,
  variants: readonly Variant[],
  yaml: YamlSource,
): Problem[] {
  const used = [...new Set(analysis.variables.map(({ name }) => name))];
  if (used.includes('persona')) return [];
  const found = variants.flatMap(({ name: variant, variables }) =>
    Object.keys(variables)
      .filter((name) => !used.includes(name))
      .map((name): Problem => ({
        severity: 'warning',
        message: `The template never uses "${name}", so it does not change the prompt of "${variant}".`,
        place: getSourceLocation(yaml.file, yaml.getKeySpan(['variants', variant, name])),
      })),
  );
  return found.slice(0, MAX_PROBLEM_COUNT);
}

/** Warnings for comparing a variable that varies with a value that it never takes. */
export function findUnknownLevels(
  { comparisons }: TemplateAnalysis,
  personas: readonly Variables[],
): Problem[] {
  return comparisons
    .slice(0, MAX_PROBLEM_COUNT)
    .flatMap(({ name, variable, file, span }): Problem[] => {
      const values = new Set(personas.map((persona) => persona[variable]));
      const levels = [...values].filter(isScalar).map(String);
      if (levels.length < 2 || levels.some((level) => isSame(level, name))) return [];
      const message = `No persona of this run has "${name}" for ${variable}.${formatSuggestion(name, levels)}`;
      return [{ severity: 'warning', message, place: getSourceLocation(file, span) }];
    });
}

/**
 * Errors for names that no scope has, also in branches that only some personas reach: a run must
 * not find one halfway through. `blockNames` are those that the study itself provides.
 */
export function findUnknownVariables(
  analysis: TemplateAnalysis,
  scopes: readonly Value[],
  blockNames: readonly string[],
): Problem[] {
  const own = [...new Set([...scopes.flatMap(listNames), ...analysis.localNames])];
  const known = new Set([...own, ...blockNames, 'persona', 'length']);
  return analysis.variables
    .filter(({ name, isLinked }) => !isLinked && !known.has(name))
    .slice(0, MAX_PROBLEM_COUNT)
    .map(({ name, file, span }): Problem => {
      if (BUILT_IN_PARTIALS.some((partial) => partial === name)) {
        const message = `"${name}" is a partial. Write {{> ${name}}}.`;
        const fix = { title: `Change to {{> ${name}}}`, span, text: `> ${name}` };
        return { severity: 'error', message, place: getSourceLocation(file, span), fix };
      }
      const nearBlockName = createUnknownNameProblem('variable', name, blockNames, file, span);
      const problem = createUnknownNameProblem('variable', name, own, file, span);
      if (problem.fix) return problem;
      if (nearBlockName.fix) return nearBlockName;
      const hint = `Define it in the front matter, as "persona: { ${name}: ... }", or write \\{{ for plain braces.`;
      return { ...problem, message: `${problem.message} ${hint}` };
    });
}

function listNames(value: Value): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.values(value).flatMap(listNames);
  return Array.isArray(value) ? inner : [...Object.keys(value), ...inner];
}
