import * as vscode from 'vscode';
import type { Target } from '../../studies/ablate/plan/edited-arms.ts';
import { locateSegment } from '../../studies/ablate/prompt/locate.ts';
import type { AblationOptions } from '../../studies/ablate/study.ts';
import type { Study } from '../../studies/common/study.ts';
import { planStudy } from '../../studies/registry.ts';
import type { RunSummary } from '../../webview/file-status.ts';
import { getDerivedKind, getNewRunDirectory } from '../../workflows/run-directories.ts';
import { checkTrust } from '../errors.ts';
import { pickItem, requireAnswer } from '../notify.ts';
import { executeTask } from '../runs/execute-task.ts';
import { runFile } from '../runs/run-file.ts';
import type { ExtensionServices } from '../services.ts';
import type { Removal } from './causes.ts';

const TARGET_ITEMS: (vscode.QuickPickItem & { target: Target })[] = [
  { target: 'shift', label: 'The shift', description: 'between single items and the whole form' },
  { target: 'score', label: 'The score', description: 'with the items asked one at a time' },
  { target: 'drift', label: 'The drift', description: 'of the score over a conversation' },
];

/** Searches for what the audit in `directory`, or else the file's latest, leaves to explain. */
export async function findCause(
  services: ExtensionServices,
  file: string,
  directory?: string,
): Promise<void> {
  const isAudit = directory !== undefined && !getDerivedKind(directory);
  const { declared, summary: audit } = await readSearchInputs(
    services,
    file,
    isAudit ? directory : undefined,
  );
  const current = audit?.status.isStale ? undefined : audit;
  const options =
    current?.suggestedSearch ??
    (await pickSearch('conversation' in declared && !!declared.conversation));
  const models = await selectSearchModels(services, declared.models, audit);
  const searchDirectory = await getNewRunDirectory(file, 'ablate');
  const study = await services.analysis.calls.prepareAblation(
    file,
    searchDirectory,
    options,
    models,
  );
  await executeTask(services, file, { study, plan: planStudy(study), directory: searchDirectory });
}

/** The file's study, and the run in `directory` or else its latest. Throws if no search may start. */
export async function readSearchInputs(
  { active, analysis, statuses }: ExtensionServices,
  file: string,
  directory: string | undefined,
): Promise<{ declared: Study; summary: RunSummary | undefined }> {
  checkTrust();
  active.checkIdle(file);
  const declared = await analysis.calls.load(file);
  const run = directory ? { file, directory } : await statuses.findLatestRun(file);
  return { declared, summary: run && (await statuses.readSummary(run).catch(() => undefined)) };
}

/** Undefined for the file's own models. `run` may have used others, and a search is to explain it. */
export async function selectSearchModels(
  services: ExtensionServices,
  declared: string[],
  run: RunSummary | undefined,
): Promise<string[] | undefined> {
  if (declared.length > 0 && !run?.substituteModels.length) return undefined;
  return run?.models ?? [await requireAnswer(services.models.pick())];
}

async function pickSearch(hasConversation: boolean): Promise<AblationOptions> {
  const items = TARGET_ITEMS.filter(({ target }) => target !== 'drift' || hasConversation);
  return { target: (await pickItem(items, { placeHolder: 'Find the cause of what?' })).target };
}

/** Removes the segments as one undoable edit, which stays unsaved, and runs the audit. */
export async function tryWithout(services: ExtensionServices, removal: Removal): Promise<void> {
  checkTrust();
  const { file, segments } = removal;
  services.active.checkIdle(file);
  const documents = new Map<string, vscode.TextDocument>();
  const positions = [];
  for (const segment of segments) {
    const document = await vscode.workspace.openTextDocument(segment.file);
    documents.set(segment.file, document);
    positions.push({
      file: segment.file,
      start: locateSegment(document.getText(), segment)?.start ?? -1,
    });
  }
  const workspaceEdit = new vscode.WorkspaceEdit();
  for (const edit of await services.analysis.calls.removeSegments(file, positions)) {
    const document = documents.get(edit.file)!;
    const range = new vscode.Range(document.positionAt(edit.start), document.positionAt(edit.end));
    workspaceEdit.replace(document.uri, range, edit.text);
  }
  if (await vscode.workspace.applyEdit(workspaceEdit)) await runFile(services, file);
}
