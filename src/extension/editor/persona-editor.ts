import type * as vscode from 'vscode';
import type { FromPage, ToPage } from '../../webview/editor/protocol.ts';
import { Page } from '../page.ts';
import type { EditingContext } from './register.ts';
import { PreviewSession } from './preview-session.ts';
import { SourceSession } from './source-session.ts';

/** The custom editor: the source beside its preview. */
export function openPersonaEditor(
  document: vscode.TextDocument,
  panel: vscode.WebviewPanel,
  context: EditingContext,
): void {
  if (context.tabs.redirectToTextEditor(panel)) return;
  let source: SourceSession | undefined;
  let preview: PreviewSession | undefined;
  const disposeSessions = (): void => [source, preview].forEach((session) => session?.dispose());

  const page = new Page<ToPage, FromPage>(panel, 'editor', {
    onReady() {
      disposeSessions();
      source = new SourceSession(document, panel, context, (message) => {
        page.post({ type: 'source', message });
      });
      preview = new PreviewSession(document, context, {
        post: (message) => page.post(message),
        show: (location) => source!.show(location),
        step: (direction) => source!.receive({ type: 'step', direction }),
      });
    },
    async onMessage(received) {
      if (received.type === 'source') return source?.receive(received.message);
      // A click on Run must be ordered after the last keystroke.
      await source?.flushEdits();
      await preview?.receive(received);
    },
  });
  panel.onDidDispose(disposeSessions);
}
