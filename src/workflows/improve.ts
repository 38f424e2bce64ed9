import { readFile, writeFile } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { isSameJson } from '../input/json.ts';
import { disk, readSourceFile, type FileSource } from '../input/files.ts';
import { InputError, type Problem } from '../input/problem.ts';
import { redactModelPaths } from '../models/model-paths.ts';
import { isRunDirectory, readManifest } from '../runs/directory.ts';
import { applyTextEdits, listTemplateFiles } from '../studies/ablate/prompt/edits.ts';
import { segmentTemplate } from '../studies/ablate/prompt/segments.ts';
import type { AblationReport } from '../studies/ablate/report/report.ts';
import type { LoadContext } from '../studies/common/load-context.ts';
import { loadModelName } from '../studies/common/load-models.ts';
import { getLatestStudy, type Study } from '../studies/common/study.ts';
import { listEditedFiles, type EditedFile } from '../studies/improve/fix.ts';
import type { ImprovementReport } from '../studies/improve/report/report.ts';
import { createImprovement, toAudit, type ImprovementStudy } from '../studies/improve/study.ts';
import { getStudyKind } from '../studies/registry.ts';
import { readResult } from './results.ts';
import { listRuns } from './run-directories.ts';
import { createResumeTask, createTask, getStoredModelNames, type Task } from './run.ts';
import { isStale } from './staleness.ts';
import { createStoredStudy } from './stored-study.ts';

/** `study` is an audit as loaded from its file. An existing run directory is resumed. */
export async function createImprovementTask(
  study: Study,
  directory: string,
  writerName?: string,
): Promise<Task> {
  const stored = createStoredStudy(study);
  const [writer] = await getStoredModelNames([writerName ?? study.models].flat());
  const causes = await findCauses(study.template.file.path, stored);
  const task = await createTask(createImprovement(stored, { writer, causes }), directory);
  if (!isRunDirectory(directory)) return task;
  // Stored decisions name candidates by index, so a later ablation must not change the list.
  const resumed = await createResumeTask(directory);
  const [before, after] = [resumed.study, task.study] as [ImprovementStudy, ImprovementStudy];
  const describeSearch = (each: ImprovementStudy): unknown => [
    getStudyKind(each).getAnalysisInputs(each),
    listTexts(each),
  ];
  if (
    isSameJson(describeSearch(before), describeSearch(after)) &&
    !isStale(toAudit(before), toAudit(after))
  ) {
    return resumed;
  }
  throw new InputError(
    'This directory holds a search with another prompt, writer or options. Run into a new directory.',
    { file: directory },
  );
}

/** The segments that the latest finished ablation of this very prompt confirmed, by index. */
async function findCauses(path: string, study: Study): Promise<number[] | undefined> {
  for (const { directory } of await listRuns(path, 'ablate')) {
    try {
      const searched = getLatestStudy(await readManifest<Study>(directory));
      if (!isSameJson(describePrompt(searched), describePrompt(study))) continue;
      const { measured, model, segments } = (await readResult(directory)).report as AblationReport;
      if (!measured || !study.models.map(redactModelPaths).includes(model)) continue;
      // By text, since another release may have split the prompt differently.
      const causes = segmentTemplate(study.template).segments.flatMap(({ file, text }, index) =>
        segments.some((each) => each.confirmed && isSameJson([each.file, each.text], [file, text]))
          ? index
          : [],
      );
      // An ablation of another figure, or a weak one, rules out no removal.
      if (causes.length > 0) return causes;
    } catch (error) {
      // A damaged run is no reason to refuse a new search.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

function describePrompt(study: Study): unknown[] {
  const { variables, variants, template } = study;
  return [
    variables,
    variants,
    template.file.text.slice(template.bodyStart),
    listTexts(study).slice(1),
  ];
}

function listTexts({ template }: Study): string[] {
  return listTemplateFiles(template).map(({ text }) => text);
}

/**
 * The whole files that the fix in `directory` changes, for `current`, the study as loaded now.
 * Rejects with an InputError if there is no fix, or if the prompt's text has changed since the search.
 */
export async function prepareFix(
  directory: string,
  current: Study,
  files: FileSource = disk,
): Promise<EditedFile[]> {
  const { run, report } = await readResult(directory);
  const { improved, edits } = report as ImprovementReport;
  if (!improved) throw new InputError('This run has no confirmed fix.', { file: directory });
  const searched = getLatestStudy(run.manifest);
  const { template } = current;
  if (!isSameJson(describePrompt(searched), describePrompt(createStoredStudy(current)))) {
    throw new InputError(
      'The prompt has changed since this fix was tested, so it was not applied. Search for a fix again.',
      { file: template.file.path },
    );
  }
  const storedPaths = listTemplateFiles(searched.template).map(({ path }) => path);
  const moved = edits.map((edit) => {
    const index = storedPaths.indexOf(edit.file);
    // Only the front matter's length can differ.
    const offset = index === 0 ? template.bodyStart - searched.template.bodyStart : 0;
    const { path } = listTemplateFiles(template)[index]!;
    return { ...edit, file: path, start: edit.start + offset, end: edit.end + offset };
  });
  return Promise.all(
    listEditedFiles(template, moved).map(async (file) => {
      // A study holds only the prompt of a linked file, and not the code around it.
      const { text } = await readSourceFile(file.path, files);
      return { ...file, text, newText: applyTextEdits(text, file.edits) };
    }),
  );
}

/** Writes in place, which keeps each file's mode and links. Resolves to the paths. */
export async function writeFix(directory: string, current: Study): Promise<string[]> {
  const edited = await prepareFix(directory, current);
  for (const { path, newText } of edited) {
    const encoding = getBOMEncoding(await readFile(path));
    const bytes = Buffer.from(
      encoding ? `\uFEFF${newText}` : newText,
      encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8',
    );
    await writeFile(path, encoding === 'utf-16be' ? bytes.swap16() : bytes);
  }
  return edited.map(({ path }) => path);
}

/** `name` as typed outside a file, in the spelling of a study's models. Rejects with an InputError. */
export async function resolveWriter(
  name: string | undefined,
  ownModelNames: boolean,
): Promise<string | undefined> {
  if (name === undefined) return undefined;
  const problems: Problem[] = [];
  const writer = await loadModelName(name, undefined, {
    overrides: { ownModelNames },
    problems,
  } as LoadContext);
  if (problems.length > 0) throw new InputError(problems);
  return writer;
}
