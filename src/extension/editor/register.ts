import * as vscode from 'vscode';
import { DocumentChecker } from '../language/checker.ts';
import { registerDiagnostics } from '../language/diagnostics.ts';
import { LanguageClient } from '../language/language-client.ts';
import { registerProviders } from '../language/providers.ts';
import { getFileInput } from '../persona-files.ts';
import type { EditorServices } from '../services.ts';
import { WorkerThread } from '../threads/thread.ts';
import { EditorTabs, PERSONA_EDITOR, TEXT_EDITOR } from './editor-tabs.ts';
import type { EstimateFunctions } from './estimate.worker.ts';
import { RevealRequests } from './reveal-requests.ts';
import { SIDE_PREVIEW, SidePreviews } from './side-preview.ts';

/** What every editor and preview shares. */
export interface EditingContext {
  services: EditorServices;
  client: LanguageClient;
  checker: DocumentChecker;
  reveals: RevealRequests;
  tabs: EditorTabs;
  estimator: WorkerThread<EstimateFunctions, object>;
}

/** The custom editor, the preview and the text editor's language features. */
export function registerEditing(services: EditorServices): vscode.Disposable {
  const client = new LanguageClient(services);
  const checker = new DocumentChecker(client, services.files);
  const estimator = new WorkerThread<EstimateFunctions, object>('estimate', {});
  const reveals = new RevealRequests();
  const tabs = new EditorTabs(reveals);
  const context = { services, client, checker, reveals, tabs, estimator };
  const previews = new SidePreviews(context);
  const editors: vscode.CustomTextEditorProvider = {
    async resolveCustomTextEditor(document, panel) {
      tabs.addPanel(panel, document);
      (await import('./persona-editor.ts')).openPersonaEditor(document, panel, context);
    },
  };
  return vscode.Disposable.from(
    client,
    checker,
    estimator,
    reveals,
    tabs,
    registerDiagnostics(checker, (request) => reveals.add(request), reveals.onDidClear),
    registerProviders(client, (request) => reveals.add(request)),
    vscode.window.registerCustomEditorProvider(PERSONA_EDITOR, editors, {
      supportsMultipleEditorsPerDocument: true,
      // Coming back to a tab then finds the cursor, and any reply, where they were.
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.window.registerWebviewPanelSerializer(SIDE_PREVIEW, previews),
    registerFileCommand('personaLab.openPreview', (uri) => previews.open(uri)),
    registerFileCommand('personaLab.openAsText', (uri) => tabs.reopenWith(uri, TEXT_EDITOR)),
    registerFileCommand('personaLab.openEditor', (uri) => tabs.reopenWith(uri, PERSONA_EDITOR)),
  );
}

/** Buttons pass the file. From the Command Palette, it is that of the active tab. */
function registerFileCommand(id: string, run: (uri: vscode.Uri) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(
    id,
    (uri = getFileInput(vscode.window.tabGroups.activeTabGroup.activeTab)?.uri) =>
      uri instanceof vscode.Uri && run(uri),
  );
}
