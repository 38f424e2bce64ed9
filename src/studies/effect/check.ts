import {
  getSourceLocation,
  InputError,
  type Problem,
  type SourceLocation,
} from '../../input/problem.ts';
import type { YamlSource } from '../../input/yaml.ts';
import type { NameReference, TemplateAnalysis } from '../../persona/analysis.ts';
import { analyzeTemplateWithPartials } from '../../persona/load-template.ts';
import type { MarkedMessage } from '../../persona/message.ts';
import { createGapWarning } from '../../populations/population.ts';
import type { PlannedArm } from '../../runs/plan.ts';
import {
  findForeignPlaceholders,
  findUnknownVariables,
  findUnusedVariantVariables,
} from '../common/lint-template.ts';
import { hasErrors, type LoadContext } from '../common/load-context.ts';
import { findUnfilledPlaceholders } from '../common/load-prompt.ts';
import { CHOICE_VARIABLES, planEffect } from './plan/plan.ts';
import type { EffectDesign, EffectStudy } from './study/study.ts';

/** Finds, before any call is paid for, what would stop the study or make its result meaningless. */
export function checkEffect(
  study: EffectStudy,
  analysis: TemplateAnalysis,
  columnNames: readonly string[],
  { problems, yaml }: LoadContext,
): void {
  const names = [...columnNames, ...Object.keys(study.columnOf)];
  const scopes = [
    study.variables,
    ...study.variants.map(({ variables }) => variables),
    Object.fromEntries(names.map((name) => [name, ''])),
  ];
  const [first] = study.questions;
  const blockNames = [
    'choices',
    ...Object.keys(CHOICE_VARIABLES),
    ...(first!.wording === null ? [] : ['question']),
  ];
  problems.push(
    ...findUnknownVariables(analysis, scopes, blockNames),
    ...findForeignPlaceholders(analysis, scopes.flatMap(Object.keys)),
    ...findUnfilledPlaceholders(study, scopes.flatMap(Object.keys), yaml),
    ...findUnusedVariantVariables(analysis, study.variants, yaml),
  );
  if (hasErrors(problems)) return;

  const { file, bodyStart } = study.template;
  const bodyLocation = getSourceLocation(file, { start: bodyStart, end: bodyStart });
  if (analysis.personaBlocks.length === 0 && !study.template.prompt) {
    throw new InputError(
      'Put the text about the person between {{#persona}} and {{/persona}}. One arm leaves it out.',
      bodyLocation,
    );
  }
  const arms = planEffect({
    ...study,
    models: [],
    controls: [],
    questions: [{ ...first!, unlabelled: undefined }],
  }).arms;
  const prompts = arms.map((planned) => renderCheckedPrompt(study, planned, 0));
  prompts.forEach((messages) => checkContent(study, messages, bodyLocation));
  checkUndeclared(study, prompts, yaml.getLocation(['dataset', 'persona']));
  problems.push(
    ...findRepeatedPrompts(arms, prompts, bodyLocation, yaml),
    ...findUnusedColumns(study, analysis, yaml),
    ...findEmptyCellWarnings(study, analysis),
  );
}

/** Renders a prompt, and refuses one that prints a persona variable which its arm does not have. */
export function renderCheckedPrompt(
  study: EffectStudy,
  planned: PlannedArm<EffectDesign>,
  trial: number,
): MarkedMessage[] {
  const { messages } = planned.prompt(trial, 0);
  const { condition, personaSet } = planned.arm.design;
  const given =
    condition === 'without'
      ? []
      : study.personaSets.find(({ name }) => name === personaSet)!.columns;
  const { persona } = study.questions[0]!.cases[0]!;
  const name = [...listPrintedVariables(messages)].find((variable) => {
    const column = study.columnOf[variable] ?? '';
    return Object.hasOwn(persona, column) && !given.includes(column);
  });
  if (name === undefined) return messages;

  const uses = analyzeTemplateWithPartials(study.template).variables.filter(
    (use) => use.name === name,
  );
  if (condition !== 'without') {
    const message = `The persona set "${personaSet}" has no "${name}". Put its sentence between {{#if ${name}}} and {{/if}}.`;
    throw new InputError(message, getSourceLocation(uses[0]!.file, uses[0]!.span));
  }
  const isOutside = ({ file, span }: NameReference): boolean =>
    file.text.lastIndexOf('#persona', span.start) <= file.text.lastIndexOf('/persona', span.start);
  const { file, span } = uses.find(isOutside) ?? uses[0]!;
  const message = `"${name}" is a persona variable, so it belongs between {{#persona}} and {{/persona}}. Here it would reach the arm without a persona.`;
  throw new InputError(message, getSourceLocation(file, span));
}

function checkContent(
  study: EffectStudy,
  messages: MarkedMessage[],
  location: SourceLocation,
): void {
  const printed = listPrintedVariables(messages);
  const { text } = study.dataset;
  const { wording, cases } = study.questions[0]!;
  if (!printed.has('letter'))
    throw new InputError(
      'The prompt does not show the options. Put {{> choices}} where every call reaches it.',
      location,
    );
  if (wording !== null && !printed.has('question'))
    throw new InputError('The prompt does not show the question. Add {{question}}.', location);
  if (
    text !== null &&
    !listContentColumns(study, messages).length &&
    Object.values(cases[0]!.content).every((value) => value !== '')
  ) {
    throw new InputError(
      `The prompt does not show the text to rate. Add {{${text}}}, outside the persona.`,
      location,
    );
  }
  if (!messages.some(({ role }) => role === 'user')) {
    throw new InputError(
      'The prompt has no user message. Put {{role "user"}} before the question.',
      location,
    );
  }
}

/** A column that only the persona shows is a persona variable that the targets would miss. */
function checkUndeclared(
  study: EffectStudy,
  [without, ...others]: MarkedMessage[][],
  location: SourceLocation,
): void {
  const common = listContentColumns(study, without!);
  const extra = listContentColumns(study, others[0]!).find((column) => !common.includes(column));
  if (extra !== undefined)
    throw new InputError(
      `The persona shows the column "${extra}". Add it to the dataset's "persona".`,
      location,
    );
}

function listPrintedVariables(messages: MarkedMessage[]): Set<string> {
  return new Set(messages.flatMap(({ marks }) => marks.map(({ variable }) => variable)));
}

/** The columns that the messages show, apart from the persona's. */
function listContentColumns(
  { columnOf, questions }: EffectStudy,
  messages: MarkedMessage[],
): string[] {
  const printed = listPrintedVariables(messages);
  const { content } = questions[0]!.cases[0]!;
  return Object.entries(columnOf).flatMap(([name, column]) =>
    printed.has(name) && Object.hasOwn(content, column) ? [column] : [],
  );
}

/** `prompts` has the first prompt of each arm. */
function findRepeatedPrompts(
  arms: PlannedArm<EffectDesign>[],
  prompts: MarkedMessage[][],
  bodyLocation: SourceLocation,
  yaml: YamlSource,
): Problem[] {
  const texts = prompts.map((messages) =>
    JSON.stringify(messages.map(({ role, content }) => [role, content])),
  );
  const repeat = texts.findIndex((text, index) => texts.indexOf(text) < index);
  if (repeat < 0) return [];
  const [earlier, later] = [arms[texts.indexOf(texts[repeat]!)]!.arm, arms[repeat]!.arm];
  const reordered = later.design.condition === 'reordered';
  const advice = reordered ? ' The persona has too few sentences for so many orders.' : '';
  const message = `"${earlier.label}" and "${later.label}" begin with the same prompt.${advice}`;
  return [
    {
      severity: 'warning',
      message,
      place: reordered ? yaml.getLocation(['reorderings']) : bodyLocation,
    },
  ];
}

function findUnusedColumns(
  { columnOf, questions }: EffectStudy,
  analysis: TemplateAnalysis,
  yaml: YamlSource,
): Problem[] {
  if (analysis.variables.some(({ name }) => name === 'persona')) return [];
  return Object.keys(questions[0]!.cases[0]!.persona)
    .filter((column) => !Object.values(columnOf).includes(column))
    .map((column) => ({
      severity: 'warning',
      message: `The template does not use the persona column "${column}", though the target R² counts it.`,
      place: yaml.getLocation(['dataset', 'persona']),
    }));
}

function findEmptyCellWarnings(
  { columnOf, questions }: EffectStudy,
  analysis: TemplateAnalysis,
): Problem[] {
  return Object.entries(columnOf).flatMap(([name, column]): Problem[] => {
    const empty = questions.some(({ cases, unlabelled = [] }) =>
      [...cases, ...unlabelled].some(({ persona }) => persona[column] === ''),
    );
    return empty ? createGapWarning(analysis, name, `Some sampled rows have no "${column}"`) : [];
  });
}
