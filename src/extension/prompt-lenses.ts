/** Above a prompt in an application's file: the studies that link to it, with their results. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { watchPersonaFiles } from './persona-files.ts';
import { findPromptLinks, type PromptLinkEntry } from './prompt-links.ts';
import { listLenses } from './runs/code-lenses.ts';
import type { ExtensionServices } from './services.ts';

/** A file that can only be a prompt. A leading underscore marks a partial. */
const PROMPT_FILE = /^[^_].*\.prompty?$/;

export function registerPromptLenses({
  files,
  statuses,
}: Pick<ExtensionServices, 'files' | 'statuses'>): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const shown = new Map<string, string>();
  let links: Promise<PromptLinkEntry[]> | undefined;

  async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const path = document.uri.fsPath;
    const own = (await (links ??= findPromptLinks(files))).filter(({ file }) => file === path);
    if (own.length === 0) {
      const command = { title: 'Audit This Prompt', command: 'personaLab.auditSelection' };
      return PROMPT_FILE.test(basename(path))
        ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)]
        : [];
    }
    const { listSymbols } = await import('../prompts/find-link.ts');
    // While the file has a syntax error, the lenses go to its first line.
    const symbols = await listSymbols({ path, text: document.getText() }).catch(() => []);
    return own.flatMap(({ personaPath, symbol }) => {
      const found =
        symbols.find((each) => each.symbol === symbol) ??
        symbols.findLast((each) => symbol?.startsWith(`${each.symbol}.`));
      const { range } = document.lineAt(document.positionAt(found?.span.start ?? 0).line);
      const uri = vscode.Uri.file(personaPath);
      const actions = listLenses(statuses.getStatus(uri));
      shown.set(personaPath, actions.join());
      const commands = [
        [basename(personaPath), 'vscode.open'],
        ...actions.map(([title, name]) => [title, `personaLab.${name}`]),
      ];
      return commands.map(
        ([title, command]) =>
          new vscode.CodeLens(range, { title: title!, command: command!, arguments: [uri] }),
      );
    });
  }

  return vscode.Disposable.from(
    changed,
    watchPersonaFiles(
      () => {
        links = undefined;
        changed.fire();
      },
      { edits: true },
    ),
    // VS Code redraws lenses only after a pause in these events, which a run's progress never gives.
    statuses.onDidChange((uri) => {
      if (
        shown.has(uri.fsPath) &&
        shown.get(uri.fsPath) !== listLenses(statuses.getStatus(uri)).join()
      )
        changed.fire();
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      { onDidChangeCodeLenses: changed.event, provideCodeLenses },
    ),
  );
}
