import * as vscode from 'vscode';
import type { Diagnostic } from '../../language/types.ts';
import type { DocumentChecker } from './checker.ts';
import { toLocation, toRange, toWorkspaceEdit } from './convert.ts';

interface PublishedDiagnostic {
  uri: vscode.Uri;
  diagnostic: Diagnostic;
  marker: vscode.Diagnostic;
}

/**
 * Shows each check's problems, in whichever files they lie, and offers their fixes. `onSelect` is called
 * when the Problems view selects or hovers over one, which it shows only by asking for its quick fixes.
 */
export function registerDiagnostics(
  checker: DocumentChecker,
  onSelect: (location: vscode.Location) => void,
  onDidMoveCursor: vscode.Event<void>,
): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('persona');
  const byDocument = new Map<vscode.TextDocument, PublishedDiagnostic[]>();
  let byUri = new Map<string, PublishedDiagnostic[]>();
  let selected: PublishedDiagnostic | undefined;

  /** The Problems view asks about a marker only once, until it is published again. */
  function publish(): void {
    selected = undefined;
    collection.clear();
    collection.set([...byUri.values()].flat().map(({ uri, marker }) => [uri, [marker]]));
  }

  function handleQuickFixRequest(uri: vscode.Uri, range: vscode.Range): void {
    const found = byUri.get(uri.toString())?.find(({ marker }) => marker.range.isEqual(range));
    if (!found) return;
    if (selected && selected !== found) publish();
    selected = found;
    onSelect(new vscode.Location(uri, range));
  }

  function update(document: vscode.TextDocument): void {
    // Other schemes, such as the old side of a diff, are read-only.
    if (!['file', 'untitled'].includes(document.uri.scheme)) return;
    const diagnostics = checker.getLatestCheck(document)?.diagnostics ?? [];
    const published = diagnostics.map((each) => toPublishedDiagnostic(each, document.uri));
    if (published.length > 0) byDocument.set(document, published);
    else if (!byDocument.delete(document)) return;
    // Two studies that share a broken partial report it once.
    const all = [...byDocument.values()].flat();
    const distinct = new Map(all.map((each) => [JSON.stringify(each.diagnostic), each]));
    byUri = Map.groupBy(distinct.values(), ({ uri }) => uri.toString());
    publish();
  }

  const fixes: vscode.CodeActionProvider = {
    provideCodeActions: ({ uri }, range, { only, triggerKind }) => {
      const isInvoked = triggerKind === vscode.CodeActionTriggerKind.Invoke;
      if (isInvoked && only?.value === vscode.CodeActionKind.QuickFix.value)
        handleQuickFixRequest(uri, range);
      return byUri.get(uri.toString())?.flatMap(({ diagnostic: { fix }, marker }) => {
        if (!fix || !marker.range.intersection(range)) return [];
        const action = new vscode.CodeAction(fix.title, vscode.CodeActionKind.QuickFix);
        const edit = toWorkspaceEdit(uri, [fix.edit]);
        return [Object.assign(action, { edit, diagnostics: [marker], isPreferred: true })];
      });
    },
  };

  return vscode.Disposable.from(
    collection,
    checker.onDidCheck(update),
    onDidMoveCursor(() => selected && publish()),
    vscode.languages.registerCodeActionsProvider(['persona', 'yaml', 'json'], fixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}

function toPublishedDiagnostic(diagnostic: Diagnostic, owner: vscode.Uri): PublishedDiagnostic {
  const { range, message, severity, cause } = diagnostic;
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const marker = new vscode.Diagnostic(
    toRange(range),
    message,
    severity === 'error' ? Error : Warning,
  );
  marker.source = 'Persona Lab';
  if (cause) {
    marker.relatedInformation = [{ location: toLocation(cause, owner), message: 'The cause' }];
  }
  return { uri: toLocation(diagnostic, owner).uri, diagnostic, marker };
}
