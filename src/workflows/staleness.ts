/** Whether a run still describes its .persona file. */
import { readSourceFile, type FileSource } from '../input/files.ts';
import { isSameJson } from '../input/json.ts';
import { InputError, type SourceFile } from '../input/problem.ts';
import { readFrontMatter, getNestedValue } from '../language/front-matter/read.ts';
import { redactModelPaths } from '../models/model-paths.ts';
import { hashPrompt } from '../runs/journal.ts';
import type { PlannedArm } from '../runs/plan.ts';
import type { Overrides } from '../studies/common/load-context.ts';
import type { Study } from '../studies/common/study.ts';
import { pickUsedVariables } from '../studies/common/unused-data.ts';
import { getStudyKind, planStudy } from '../studies/registry.ts';
import type { FileFacts } from './run-status.ts';
import { loadStudyFile } from './study-file.ts';

export interface FileComparison extends FileFacts {
  /** The file's expectations, if they differ from those of a run that is not stale. */
  expectations?: object;
  /** The paths that the file refers to. */
  references: string[];
}

/**
 * Whether `current` would ask or score anything that `stored` did not. Comments and expectations make
 * no difference, nor does a model picked for a file that names none, nor controls added later.
 */
export function isStale(stored: Study, current: Study): boolean {
  const models = current.models.length ? current.models : stored.models;
  if (stored.kind !== current.kind) return true;
  const before = normalizeStudy(stored);
  const after = normalizeStudy({
    ...inheritBuiltIns(current, stored),
    models,
    expectations: stored.expectations,
  });
  if (!isSameJson(getAnalysisInputs(before), getAnalysisInputs(after))) return true;
  if (isSameJson(getPromptInputs(before), getPromptInputs(after))) return false;
  const storedArms = new Map(planStudy(before).arms.map((planned) => [planned.arm.id, planned]));
  return planStudy(after).arms.some((planned) => {
    const storedArm = storedArms.get(planned.arm.id);
    return storedArm?.arm.trials !== planned.arm.trials || !hasSamePrompts(storedArm, planned);
  });
}

/**
 * `isStale` for a run that options such as `--model` or `--trials` may have changed: a key that
 * the file has not changed since then keeps the run's value. A file that does not load is stale.
 */
export async function compareWithFile(
  stored: Study,
  path: string,
  files: FileSource,
): Promise<FileComparison> {
  stored = getStudyKind(stored).getSourceStudy?.(stored) ?? stored;
  const stale: FileComparison = { isStale: true, substituteModels: [], references: [] };
  try {
    const declared = await loadStudyFile(path, files);
    stale.references = declared.references.map((reference) => reference.path);
    const keys = [stored.template.file, await readSourceFile(path, files)].map(parseFrontMatter);
    const isUnchanged = (key: string): boolean =>
      isSameJson(getNestedValue(keys[0], key), getNestedValue(keys[1], key));
    const load = async (overrides: Overrides): Promise<Study | null> => {
      const models = isUnchanged('model') ? [] : undefined;
      const { study } = await loadStudyFile(path, files, { ...overrides, models });
      return study?.kind === stored.kind ? study : null;
    };
    const kind = getStudyKind(stored);
    const study = await (kind.reloadWithRunOptions?.(stored, { isUnchanged, load }) ?? load({}));
    if (!study || isStale(stored, study)) return stale;
    const declaredModels = (declared.study?.models ?? []).map(redactModelPaths);
    const storedModels = stored.models.map(redactModelPaths);
    const isSubstituted = declaredModels.some((model) => !storedModels.includes(model));
    const { expectations } = study;
    return {
      isStale: false,
      substituteModels: isSubstituted ? storedModels : [],
      ...(!isSameJson(expectations, stored.expectations) && { expectations }),
      references: stale.references,
    };
  } catch (error) {
    if (error instanceof InputError) return stale;
    throw error;
  }
}

function parseFrontMatter(file: SourceFile): unknown {
  return readFrontMatter({ ...file, text: redactModelPaths(file.text) })?.value;
}

/** Built-in wording belongs to the release that made the run, and is no change of the file. */
export function inheritBuiltIns(study: Study, stored: Study): Study {
  return getStudyKind(study).inheritBuiltIns?.(study, stored) ?? study;
}

/** As a run directory stores it. */
function normalizeStudy(study: Study): Study {
  const renamed = getStudyKind(study).renameOtherModels?.(study, redactModelPaths) ?? study;
  return { ...redactStudy(renamed), models: study.models.map(redactModelPaths) };
}

export function redactStudy(study: Study): Study {
  const kind = getStudyKind(study);
  const redacted = kind.redactStudy?.(study) ?? study;
  if (!study.hasPersonaFile) return redacted;
  return {
    ...redacted,
    variables: pickUsedVariables(kind.getSourceStudy?.(study) ?? study, planStudy),
  };
}

/** What determines a report, apart from the prompts. */
function getAnalysisInputs(study: Study): unknown[] {
  const specific = getStudyKind(study).getAnalysisInputs(study);
  return [study.seed, study.models, study.variants.map(({ name }) => name), specific];
}

/** Equal for two studies only if their prompts are, which saves rendering them. */
function getPromptInputs({
  template: { file, bodyStart, partials, prompt },
  ...rest
}: Study): unknown[] {
  const partialTexts = Object.entries(partials).map(([name, { text }]) => [name, text]);
  const { preparedKeys = [] } = getStudyKind(rest);
  const entries = Object.entries(rest).filter(([key]) => !preparedKeys.includes(key));
  return [
    file.text.slice(bodyStart),
    partialTexts,
    prompt && { ...prompt, files: null },
    Object.fromEntries(entries),
  ];
}

/** Whether every call of the first `maxTrials` trials has the same messages and settings. */
export function hasSamePrompts(a: PlannedArm, b: PlannedArm, maxTrials = Infinity): boolean {
  if (!isSameJson({ ...a.arm, trials: 0 }, { ...b.arm, trials: 0 })) return false;
  const varies = a.variesByTrial || b.variesByTrial;
  const trialCount = varies ? Math.min(a.arm.trials, b.arm.trials, maxTrials) : 1;
  for (let trial = 0; trial < trialCount; trial++) {
    for (let part = 0; part < a.arm.parts; part++) {
      if (hashPrompt(a.prompt(trial, part).messages) !== hashPrompt(b.prompt(trial, part).messages))
        return false;
    }
  }
  return true;
}
