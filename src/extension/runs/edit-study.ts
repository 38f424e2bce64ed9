import * as vscode from 'vscode';
import type { RunRef } from '../../webview/results/protocol.ts';
import { writeFrontMatter } from '../editor/documents.ts';
import type { ExtensionServices } from '../services.ts';
import { listVisibleFiles } from '../targets.ts';

/** Makes the edit of the run's next step, which can be undone and stays unsaved. */
export async function editStudy(services: ExtensionServices, run: RunRef): Promise<void> {
  const edit = (await services.statuses.readRun(run)).report.nextStep?.edit;
  if (!edit) return;
  const uri = vscode.Uri.file(run.file);
  if (!listVisibleFiles().includes(run.file))
    await vscode.commands.executeCommand('vscode.open', uri, vscode.ViewColumn.One);
  await writeFrontMatter(await vscode.workspace.openTextDocument(uri), edit.keys, edit.value);
}
