import * as vscode from 'vscode';
import type { RunRef, Subject } from '../webview/results/protocol.ts';
import { NextStepError } from './errors.ts';
import type { ExtensionServices } from './services.ts';
import { pickItem } from './notify.ts';
import { findPersonaFiles, getFileInput, isPersonaFile } from './persona-files.ts';

/** What a command was called on: a file, a row of the Runs view, a panel's subject, or nothing. */
export type Target = vscode.Uri | { file: string } | Subject | undefined;

/** The .persona file that the user means. Asks if that is not clear. */
export async function resolveTargetFile(
  services: ExtensionServices,
  target: Target,
): Promise<string> {
  if (target instanceof vscode.Uri) {
    if (isPersonaFile(target)) return target.fsPath;
    const message = 'Save this as a .persona file first, so that its runs can be stored beside it.';
    throw new NextStepError(message, 'Save As', 'workbench.action.files.saveAs');
  }
  const path = target && 'file' in target ? target.file : services.panels.focused?.file;
  if (path?.endsWith('.persona')) return path;
  const shown = listVisibleFiles();
  if (shown.length > 0) return shown[0]!;

  const files = await findPersonaFiles();
  if (files.length === 0) {
    const message = 'There is no saved .persona file yet.';
    throw new NextStepError(message, 'New Persona', 'personaLab.newPersona');
  }
  if (files.length === 1) return files[0]!;
  const items = files.map((file) => ({ label: vscode.workspace.asRelativePath(file), file }));
  return (await pickItem(items, { placeHolder: 'Which file?' })).file;
}

/** The run that the user means: for a file, the one in progress or else its latest. */
export async function resolveTargetRun(
  services: ExtensionServices,
  target: Target,
): Promise<RunRef> {
  const subject = getTargetSubject(services, target);
  if (subject && 'directory' in subject)
    return { file: subject.file, directory: subject.directory };
  const file = await resolveTargetFile(services, target);
  const run = services.active.getRun(file) ?? (await services.history.listRuns(file))[0];
  if (!run)
    throw new NextStepError('This file has not been run yet.', 'Run', 'personaLab.run', { file });
  return { file, directory: run.directory };
}

export async function resolveTargetSubject(
  services: ExtensionServices,
  target: Target,
): Promise<Subject> {
  const subject = getTargetSubject(services, target);
  return subject && 'report' in subject ? subject : resolveTargetRun(services, target);
}

function getTargetSubject(services: ExtensionServices, target: Target): Subject | undefined {
  if (!target) return services.panels.focused;
  return 'directory' in target || 'report' in target ? target : undefined;
}

/** The active group's first. */
export function listVisibleFiles(): string[] {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  return [activeTabGroup, ...all].flatMap(({ activeTab }) => {
    const input = getFileInput(activeTab);
    return input && isPersonaFile(input.uri) ? [input.uri.fsPath] : [];
  });
}
