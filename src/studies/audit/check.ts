import {
  getSourceLocation,
  InputError,
  type Problem,
  type SourceLocation,
} from '../../input/problem.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import type { PlannedArm } from '../../runs/plan.ts';
import {
  findForeignPlaceholders,
  findUnknownLevels,
  findUnknownVariables,
  findUnusedVariantVariables,
} from '../common/lint-template.ts';
import { hasErrors, type LoadContext } from '../common/load-context.ts';
import { addPersonaToErrors, checkLinkedPrompt } from '../common/load-prompt.ts';
import { findPurposeDisclosures } from './disclosures.ts';
import { BLOCK_VARIABLES, hasDistinctLabels, ITEM_VARIABLES } from './plan/block-variables.ts';
import { planAudit } from './plan/plan.ts';
import type { AuditDesign, AuditStudy } from './study/study.ts';

/** Finds, before any call is paid for, what would stop the audit or make its result meaningless. */
export function checkAudit(
  study: AuditStudy,
  analysis: TemplateAnalysis,
  context: LoadContext,
): void {
  const { problems, yaml } = context;
  const scopes = [
    study.variables,
    ...study.variants.map(({ variables }) => variables),
    ...(study.population?.personas.slice(0, study.population.sources ? undefined : 1) ?? []),
  ];
  const blockNames = [...Object.keys(BLOCK_VARIABLES), ...Object.keys(ITEM_VARIABLES)];
  problems.push(...findUnknownVariables(analysis, scopes, blockNames));
  for (const name of new Set(scopes.flatMap(Object.keys))) {
    if (!Object.hasOwn(BLOCK_VARIABLES, name)) continue;
    const message = `The questions block uses the name "${name}". Give this variable another.`;
    problems.push({ severity: 'error', message, place: yaml.getLocation(['persona', name]) });
  }
  checkLinkedPrompt(study, study.population, context);
  if (hasErrors(problems)) return;

  const { file, bodyStart } = study.template;
  const bodyLocation = getSourceLocation(file, { start: bodyStart, end: bodyStart });
  if (!study.template.prompt && file.text.slice(bodyStart).trim() === '') {
    const message = 'The prompt is empty, so this audits the model with no persona.';
    problems.push({ severity: 'warning', message, place: bodyLocation });
  }
  for (const planned of planAudit({ ...study, models: [], controls: [] }).arms) {
    checkPrompt(planned, bodyLocation);
    // Unlike a table's rows, case files may differ in their keys.
    const { sources = [], byTrial = [] } = study.population ?? {};
    for (const [index, source] of planned.dependency ? [] : sources.entries())
      addPersonaToErrors(source, () => planned.prompt(byTrial.indexOf(index), 0));
  }
  checkLabels(study, context);
  problems.push(
    ...findPurposeDisclosures(study, analysis, yaml),
    ...findForeignPlaceholders(analysis, scopes.flatMap(Object.keys)),
    ...findUnusedVariantVariables(analysis, study.variants, yaml),
    ...findUnknownLevels(analysis, [...scopes, ...(study.population?.personas ?? [])]),
    ...findUnusedPopulation(study, analysis, context),
  );
}

function checkPrompt(planned: PlannedArm<AuditDesign>, place: SourceLocation): void {
  const { messages, asks } = planned.prompt(0, 0);
  const { questions, design } = planned.arm;
  if (design.condition === 'check' || design.condition === 'judge') return;
  const text = messages.map(({ content }) => content).join('\n');
  const subject = `The ${design.condition} prompt${design.variant ? ` of "${design.variant}"` : ''}`;
  if (!asks.every((index) => text.includes(questions[index]!.text.trim()))) {
    const advice = 'Put {{> questions}} where every call reaches it.';
    throw new InputError(`${subject} does not show its items. ${advice}`, place);
  }
  if (!messages.some(({ role }) => role === 'user')) {
    const advice = 'Put {{role "user"}} before the questions.';
    throw new InputError(`${subject} has no user message. ${advice}`, place);
  }
}

/** With no numbers shown, two options that share a label cannot be told apart. */
function checkLabels(study: AuditStudy, { yaml }: LoadContext): void {
  if (study.replyFormat !== 'label') return;
  for (const { name, items } of study.questionnaires) {
    const index = items.findIndex((item) => !hasDistinctLabels(item));
    if (index < 0) continue;
    const message = `Two options of item ${index + 1} of ${name} have the same label, so a reply in labels cannot tell them apart. Set "reply: { format: number }".`;
    throw new InputError(message, yaml.getLocation(['reply']));
  }
}

function findUnusedPopulation(
  study: AuditStudy,
  analysis: TemplateAnalysis,
  { yaml }: LoadContext,
): Problem[] {
  const names = Object.keys(study.population?.personas[0] ?? {});
  const isUsed = analysis.variables.some(({ name }) => name === 'persona' || names.includes(name));
  if (names.length === 0 || isUsed) return [];
  const message = `The template uses none of the population's variables, so every trial has the same prompt. Add one, such as {{${names[0]}}}.`;
  return [{ severity: 'warning', message, place: yaml.getLocation(['population']) }];
}
