/** Marks the segments that each file's latest search confirmed, wherever their text is now. */
import * as vscode from 'vscode';
import type { AblationReport } from '../../studies/ablate/report/report.ts';
import { listRuns } from '../../workflows/run-directories.ts';
import { isPersonaFile } from '../persona-files.ts';
import type { ExtensionServices } from '../services.ts';
import type { Cause } from './causes.ts';

export interface CauseMark extends Cause {
  range: vscode.Range;
}

type Sources = Pick<ExtensionServices, 'statuses'>;

export class CauseMarks implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private readonly collection = vscode.languages.createDiagnosticCollection('persona-causes');
  /** By .persona file. */
  private readonly causes = new Map<string, Cause[]>();
  /** Counts each file's updates, so that a slow one cannot replace a later one. */
  private readonly updateCounts = new Map<string, number>();
  private readonly listeners: vscode.Disposable[];
  private readonly sources: Sources;

  constructor(sources: Sources) {
    this.sources = sources;
    const handleOpen = (document: vscode.TextDocument): void => {
      if (isPersonaFile(document.uri)) void this.update(document.uri.fsPath);
      this.publish(document);
    };
    const fixes: vscode.CodeActionProvider = {
      provideCodeActions: (document, range) =>
        this.listMarks(document)
          .filter((mark) => mark.range.intersection(range))
          .map(createCodeAction),
    };
    this.listeners = [
      sources.statuses.onDidInvalidate((file) => void this.update(file)),
      vscode.workspace.onDidOpenTextDocument(handleOpen),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.publish(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.collection.delete(uri)),
      vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, fixes, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
    ];
    vscode.workspace.textDocuments.forEach(handleOpen);
  }

  listMarks(document: vscode.TextDocument): CauseMark[] {
    const { scheme, fsPath } = document.uri;
    const causes = scheme === 'file' ? [...this.causes.values()].flat() : [];
    return causes.flatMap((cause) => {
      const span = cause.file === fsPath && cause.locate(document.getText());
      if (!span) return [];
      return {
        ...cause,
        range: new vscode.Range(document.positionAt(span.start), document.positionAt(span.end)),
      };
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, this.collection, ...this.listeners).dispose();
  }

  private async update(file: string): Promise<void> {
    const updateIndex = (this.updateCounts.get(file) ?? 0) + 1;
    this.updateCounts.set(file, updateIndex);
    const [latest] = await listRuns(file, 'ablate');
    // The Runs view says why a run cannot be read. Here there are just no marks.
    const run =
      latest &&
      (await this.sources.statuses
        .readRun({ file, directory: latest.directory })
        .catch(() => undefined));
    const causes = run
      ? (await import('./causes.ts')).listCauses(
          file,
          run.report as AblationReport,
          run.status.isStale,
        )
      : [];
    if (updateIndex !== this.updateCounts.get(file)) return;
    if (JSON.stringify(causes) === JSON.stringify(this.causes.get(file) ?? [])) return;
    this.causes.set(file, causes);
    for (const document of vscode.workspace.textDocuments) this.publish(document);
    this.changed.fire();
  }

  private publish(document: vscode.TextDocument): void {
    const markers = this.listMarks(document).map(({ range, message }) =>
      Object.assign(new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Information), {
        source: 'Persona Lab',
      }),
    );
    if (markers.length > 0 || this.collection.has(document.uri))
      this.collection.set(document.uri, markers);
  }
}

function createCodeAction({ fixTitle: title, removal }: CauseMark): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
    command: { title, command: 'personaLab.tryWithout', arguments: [removal] },
  });
}
