import { basename } from 'node:path';
import type { SourceFile } from '../../input/problem.ts';
import { createUnknownNameProblem } from '../../input/suggest.ts';
import { readBuiltInPartial } from '../../persona/load-template.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import { loadQuestionnaire } from '../../questionnaires/load.ts';
import type { Questionnaire } from '../../questionnaires/questionnaire.ts';
import { toList } from '../common/schema.ts';
import { collectErrors, hasErrors, type LoadContext } from '../common/load-context.ts';
import type { StudyBase } from '../common/study.ts';
import { checkAudit } from './check.ts';
import { loadConversation } from './conversation/load.ts';
import { getRequestedFormat, loadReplyReading } from './judge/load.ts';
import { loadAuditReference } from './reference/load.ts';
import { DEFAULT_MAX_TRIALS, DEFAULT_QUESTIONNAIRES, type AuditKeys } from './study/schema.ts';
import { CONTROLS, type AuditStudy } from './study/study.ts';

/** Shared by all studies, since compiled templates are cached by object identity. */
let defaultBlocks: AuditStudy['defaultBlocks'];
let textBlock: SourceFile | undefined;

/** Null if there is an error, which is then in `context.problems`. */
export async function loadAudit(
  keys: AuditKeys,
  base: StudyBase,
  analysis: TemplateAnalysis,
  context: LoadContext,
): Promise<AuditStudy | null> {
  const { overrides, problems } = context;
  const { trials, autoTrials } = resolveTrials(keys.trials, overrides.trials);
  const questionnaires = await loadQuestionnaires(keys, context);
  const conversation = await collectErrors(context, () => loadConversation(keys, trials, context));
  const population = await collectErrors(context, async () => {
    if (keys.population === undefined) return null;
    const { loadPopulation } = await import('../../populations/load.ts');
    const { readCohortTable } = await import('../generate/population.ts');
    const drawCount = Math.max(trials, conversation?.trials ?? 0);
    return loadPopulation(
      keys.population,
      { trials: drawCount, seed: base.seed, dialect: base.template.prompt?.dialect },
      analysis,
      { ...context, readRunTable: readCohortTable },
    );
  });
  const reference = await collectErrors(context, () =>
    loadAuditReference(keys, questionnaires, context),
  );
  if (population === undefined) return null;

  const requested: string[] = [...toList(keys.controls), ...(overrides.controls ?? [])];
  const reply = await loadReplyReading(keys, context);
  const study: AuditStudy = {
    kind: 'audit',
    ...base,
    questionnaires,
    trials,
    ...(autoTrials && { autoTrials }),
    controls: CONTROLS.filter((control) => requested.includes(control)),
    ...(conversation && { conversation }),
    population,
    ...(reference && { reference }),
    expectations: resolveExpectations(keys, questionnaires, context),
    // With --base-url no name is a built-in model's, whatever it looks like.
    replyFormat: getRequestedFormat(keys) ?? (overrides.ownModelNames ? 'number' : undefined),
    defaultBlocks: (defaultBlocks ??= {
      number: readBlock('questions'),
      label: readBlock('label-questions'),
    }),
    ...(reply && { reply: { ...reply, block: (textBlock ??= readBlock('text-questions')) } }),
  };
  await collectErrors(context, () => checkAudit(study, analysis, context));
  return hasErrors(problems) ? null : study;
}

/** An `override` of `auto` keeps the file's `max`. */
function resolveTrials(
  inFile: AuditKeys['trials'],
  override = inFile,
): Pick<AuditStudy, 'trials' | 'autoTrials'> {
  if (typeof override === 'number') return { trials: override };
  const max = [override, inFile].find((setting) => typeof setting === 'object')?.max;
  return { trials: max ?? DEFAULT_MAX_TRIALS, autoTrials: true };
}

/** Without its directory, since run directories store it. */
function readBlock(name: Parameters<typeof readBuiltInPartial>[0]): SourceFile {
  const { path, text } = readBuiltInPartial(name);
  return { path: basename(path), text };
}

async function loadQuestionnaires(keys: AuditKeys, context: LoadContext): Promise<Questionnaire[]> {
  const { yaml, files, overrides, problems, references } = context;
  const inFile = overrides.questionnaires === undefined;
  const given = overrides.questionnaires ?? toList(keys.questionnaire ?? DEFAULT_QUESTIONNAIRES);
  const directory = inFile ? context.directory : '.';
  const byId = new Map<string, Questionnaire>();

  for (const [index, reference] of given.entries()) {
    const key = Array.isArray(keys.questionnaire) ? ['questionnaire', index] : ['questionnaire'];
    const place = inFile ? yaml.getLocation(key) : undefined;
    const origin = place && { file: yaml.file, span: place.span! };
    const loaded = await loadQuestionnaire(reference, { directory, files, origin });
    if (loaded.path && origin) references.push({ path: loaded.path, span: origin.span });
    problems.push(...loaded.problems.map((problem) => ({ place, ...problem })));
    if (!loaded.questionnaire) continue;

    const { id } = loaded.questionnaire;
    if (byId.has(id))
      problems.push({ severity: 'error', message: `"${id}" is listed twice.`, place });
    byId.set(id, loaded.questionnaire);
  }
  return [...byId.values()];
}

function resolveExpectations(
  { expect }: AuditKeys,
  questionnaires: Questionnaire[],
  { yaml, overrides, problems }: LoadContext,
): AuditStudy['expectations'] {
  if (!expect) return {};
  const { for: byQuestionnaire = {}, ...general } = expect;
  const ids = questionnaires.map(({ id }) => id);
  const byId = Object.fromEntries(ids.map((id) => [id, general]));
  for (const [typed, own] of Object.entries(byQuestionnaire)) {
    const id = ids.find((known) => known.toLowerCase() === typed.toLowerCase());
    if (id !== undefined) byId[id] = { ...general, ...own };
    else if (!overrides.questionnaires && !hasErrors(problems)) {
      const span = yaml.getKeySpan(['expect', 'for', typed]);
      problems.push(createUnknownNameProblem('questionnaire', typed, ids, yaml.file, span));
    }
  }
  return byId;
}
