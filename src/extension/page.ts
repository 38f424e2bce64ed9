import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { getPackagePath } from '../input/package-files.ts';
import { showError } from './errors.ts';

export interface PageHandlers<FromPage> {
  /** Called each time the page has loaded, as it does again after being hidden. Send it its state. */
  onReady(): unknown;
  onMessage(message: FromPage): unknown;
}

/** A webview that runs `NAME.browser.tsx`, with its styles, under a strict content policy. */
export class Page<ToPage, FromPage extends { type: string }> {
  private closed = false;
  private readonly panel: vscode.WebviewPanel;

  constructor(panel: vscode.WebviewPanel, name: string, handlers: PageHandlers<FromPage>) {
    this.panel = panel;
    const { webview } = panel;
    const directory = vscode.Uri.file(getPackagePath('dist', 'browser'));
    webview.options = { enableScripts: true, localResourceRoots: [directory] };
    const listener = webview.onDidReceiveMessage(async (message: FromPage) => {
      try {
        await (message.type === 'ready' ? handlers.onReady() : handlers.onMessage(message));
      } catch (error) {
        showError(error);
      }
    });
    panel.onDidDispose(() => {
      this.closed = true;
      listener.dispose();
    });
    webview.html = createPageHtml(webview, directory, name);
  }

  /** A page that is hidden or still loading misses the message, and catches up in `onReady`. */
  post(message: ToPage): void {
    if (!this.closed) void this.panel.webview.postMessage(message);
  }
}

function createPageHtml(webview: vscode.Webview, directory: vscode.Uri, name: string): string {
  const nonce = randomBytes(18).toString('base64url');
  const url = webview.asWebviewUri(vscode.Uri.joinPath(directory, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource} 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    'img-src data:',
  ].join('; ');
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${url}.css">
  </head>
  <body data-page="${name}">
    <div id="root"></div>
    <script nonce="${nonce}" src="${url}.js"></script>
  </body>
</html>`;
}
