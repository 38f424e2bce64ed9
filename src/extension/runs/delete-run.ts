import * as vscode from 'vscode';
import type { RunRef } from '../../webview/results/protocol.ts';
import { confirmAction } from '../notify.ts';
import type { ExtensionServices } from '../services.ts';

export async function deleteRun(services: ExtensionServices, run: RunRef): Promise<void> {
  const uri = vscode.Uri.file(run.directory);
  const name = vscode.workspace.asRelativePath(uri);
  await confirmAction('Move this run to the trash?', name, 'Move to Trash');
  if (services.active.isWritingTo(run.directory)) await services.active.stop(run.file);
  try {
    await vscode.workspace.fs.delete(uri, { recursive: true, useTrash: true });
  } catch {
    // Remote machines often have no trash.
    const detail = `${name} cannot be moved to the trash here. Its answers would be lost for good.`;
    await confirmAction('Delete this run permanently?', detail, 'Delete Permanently');
    await vscode.workspace.fs.delete(uri, { recursive: true });
  }
  services.panels.close(run.directory);
  services.history.invalidate(run);
}
