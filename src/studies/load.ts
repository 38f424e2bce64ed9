import { dirname } from 'node:path';
import { disk, type FileSource } from '../input/files.ts';
import { formatCount } from '../input/format-count.ts';
import { isRecord } from '../input/json.ts';
import { LIMITS } from '../input/limits.ts';
import { InputError, type Problem, type SourceFile } from '../input/problem.ts';
import { findNearestName } from '../input/suggest.ts';
import { YamlSource } from '../input/yaml.ts';
import type { TemplateAnalysis } from '../persona/analysis.ts';
import { splitFrontMatter } from '../persona/front-matter.ts';
import {
  analyzeTemplateWithPartials,
  loadTemplate,
  type BuiltInPartial,
  type Reference,
} from '../persona/load-template.ts';
import { checkFrontMatter } from './common/check-front-matter.ts';
import {
  collectErrors,
  hasErrors,
  type LoadContext,
  type Overrides,
} from './common/load-context.ts';
import { loadModels } from './common/load-models.ts';
import { loadLinkedPrompt, loadPersona } from './common/load-prompt.ts';
import { loadSettings } from './common/load-settings.ts';
import type { CommonKeys } from './common/schema.ts';
import type { Study, StudyBase } from './common/study.ts';
import { loadVariants } from './common/variants.ts';
import { extendPlan } from '../runs/plan.ts';
import { getStudyKind, planStudy, selectStudyKind } from './registry.ts';

interface LoadOptions {
  files?: FileSource;
  overrides?: Overrides;
}

export interface LoadedStudy {
  /** Null if there is an error among the problems. */
  study: Study | null;
  problems: Problem[];
  /** The files that it draws on or looked for, as far as it could be read. */
  references: Reference[];
}

/** Parses and checks a .persona file, and reads all that it refers to. Never throws on bad input. */
export async function loadStudy(
  file: SourceFile,
  { files = disk, overrides = {} }: LoadOptions = {},
): Promise<LoadedStudy> {
  const found: Omit<LoadedStudy, 'study'> = { problems: [], references: [] };
  const study = await collectErrors(found, async () => {
    const { yaml: span, bodyStart } = splitFrontMatter(file);
    const yaml = new YamlSource(file, span ?? { start: 0, end: 0 });
    checkFrontMatter(yaml);
    const context: LoadContext = {
      ...found,
      yaml,
      directory: dirname(file.path),
      files,
      overrides,
    };
    const loaded = await loadKind(bodyStart, context);
    if (loaded) checkSize(loaded, context);
    return loaded;
  });
  return { study: hasErrors(found.problems) ? null : (study ?? null), ...found };
}

async function loadKind(bodyStart: number, context: LoadContext): Promise<Study | null> {
  const { yaml } = context;
  const typedKeys = isRecord(yaml.value) ? Object.keys(yaml.value) : [];
  // A misspelled key counts, so that its error can name the right key.
  const kind = selectStudyKind((key) => typedKeys.some((typed) => findNearestName(typed, [key])));
  const keys = yaml.parse(kind.schema);
  const { base, analysis } = await loadBase(keys, bodyStart, kind.block, context);
  return kind.loadStudy(keys, base, analysis, context);
}

function checkSize(study: Study, { yaml }: LoadContext): void {
  const plan = planStudy(study);
  const { arms } = extendPlan(plan, plan.rounds?.forecastArms([]).max ?? []);
  const slots = arms.reduce((sum, { arm }) => sum + arm.trials * arm.parts, 0);
  if (slots <= LIMITS.plannedAnswers) return;
  const [planned, limit] = [slots, LIMITS.plannedAnswers].map(formatCount);
  const message = `The study needs ${planned} answers, and the limit is ${limit}. Ask for fewer, or split it.`;
  throw new InputError(message, yaml.getLocation(getStudyKind(study).editor.size.keys));
}

/** What every kind of study has. Throws an InputError if the template cannot be used. */
async function loadBase(
  keys: CommonKeys,
  bodyStart: number,
  block: BuiltInPartial,
  context: LoadContext,
): Promise<{ base: StudyBase; analysis: TemplateAnalysis }> {
  const { yaml, files, references } = context;
  const models = await loadModels(keys, context);
  const { prompt, settings: linkedSettings } = await loadLinkedPrompt(keys, context);
  const body = await loadTemplate(yaml.file, bodyStart, {
    files,
    block,
    onReference: (reference) => references.push(reference),
  });
  const template = { ...body, ...(prompt && { prompt }) };
  const analysis = analyzeTemplateWithPartials(template);
  const variants = loadVariants(keys, analysis, context);
  const { seed } = keys;
  const settings = { ...linkedSettings, ...(await loadSettings(keys, context)) };
  const persona = await loadPersona(keys, prompt, context);
  return { base: { template, models, settings, seed, ...persona, variants }, analysis };
}
