import { readFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import * as vscode from 'vscode';
import { EXPORT_FORMATS, type ExportFormatName } from '../../report/export/formats.ts';
import { createReportDocument } from '../../studies/documents.ts';
import type { Subject } from '../../webview/results/protocol.ts';
import type { ExtensionServices } from '../services.ts';
import { pickItem, requireAnswer, showNotification } from '../notify.ts';

const SUFFIXES: Partial<Record<ExportFormatName, string>> = {
  csv: 'answers',
  summary: 'summary',
  toplines: 'toplines',
  svg: 'charts',
  methods: 'methods',
};

export async function exportResults(services: ExtensionServices, subject: Subject): Promise<void> {
  const { report } = 'directory' in subject ? await services.statuses.readRun(subject) : subject;
  const document = createReportDocument(report);
  const formats = Object.entries(EXPORT_FORMATS)
    .filter(([, format]) => format.appliesTo(document))
    .map(([name, { label, description, extension }]) => ({
      name: name as ExportFormatName,
      label,
      description,
      extension,
    }));
  const format = await pickItem(formats, { title: 'Export', placeHolder: 'Choose a format' });
  const { dir, name } = parse(subject.file);
  const { extension } = format;
  const stem = `${name}-${SUFFIXES[format.name] ?? report.kind}`;
  const uri = await requireAnswer(
    vscode.window.showSaveDialog({
      title: extension ? `Export ${format.label}` : `Name a directory for ${format.label}`,
      defaultUri: vscode.Uri.file(join(dir, extension ? `${stem}.${extension}` : stem)),
    }),
  );
  const comparison =
    'directory' in subject ? await services.statuses.compareWithFile(subject) : null;
  await services.analysis.runInNewWorker('Exporting', (jobs) =>
    jobs.export(subject, format.name, uri.fsPath, comparison?.expectations),
  );
  notifySaved(uri, extension !== null);
}

/** For what the page makes by itself, such as one chart. */
export async function saveFromPage(subject: Subject, name: string, text: string): Promise<void> {
  const defaultUri = vscode.Uri.file(join(dirname(subject.file), parse(name).base));
  const uri = await requireAnswer(vscode.window.showSaveDialog({ defaultUri }));
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  notifySaved(uri, true);
}

function notifySaved(uri: vscode.Uri, isFile: boolean): void {
  showNotification('info', `Saved ${vscode.workspace.asRelativePath(uri)}.`, {
    title: 'Open',
    run: () =>
      isFile && /\.html?$/i.test(uri.path)
        ? openHtml(uri)
        : vscode.commands.executeCommand(isFile ? 'vscode.open' : 'revealInExplorer', uri),
  });
}

/** The user's browser cannot reach a remote file, so a webview shows it, under the page's own policy. */
async function openHtml(uri: vscode.Uri): Promise<unknown> {
  if (!vscode.env.remoteName) return vscode.env.openExternal(uri);
  const html = await readFile(uri.fsPath, 'utf8');
  const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
  const title = parse(uri.fsPath).base;
  const panel = vscode.window.createWebviewPanel(
    'personaLab.export',
    title,
    vscode.ViewColumn.Active,
    options,
  );
  panel.webview.html = html;
  return panel;
}
