import * as vscode from 'vscode';
import type { Hover, Suggestion } from '../../language/types.ts';
import { toLocation, toRange } from './convert.ts';
import type { LanguageClient } from './language-client.ts';

const TRIGGERS = ['{', '>', '#', '/', '"', '[', ' ', '.', '@'];

const KINDS: Record<Suggestion['kind'], vscode.CompletionItemKind> = {
  key: vscode.CompletionItemKind.Property,
  value: vscode.CompletionItemKind.EnumMember,
  file: vscode.CompletionItemKind.File,
  directory: vscode.CompletionItemKind.Folder,
  variable: vscode.CompletionItemKind.Variable,
  partial: vscode.CompletionItemKind.Function,
  helper: vscode.CompletionItemKind.Keyword,
};

/** Completion, hover and definitions in the text editor. */
export function registerProviders(
  client: LanguageClient,
  onDefinition: (location: vscode.Location) => void,
): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerCompletionItemProvider(
      'persona',
      {
        async provideCompletionItems(document, position) {
          const found = await client.callAt(document, 'complete', position);
          return found?.items.map((item) => toCompletionItem(item, toRange(found.range)));
        },
      },
      ...TRIGGERS,
    ),
    vscode.languages.registerHoverProvider('persona', {
      async provideHover(document, position) {
        const hover = await client.callAt(document, 'hover', position);
        return hover && new vscode.Hover(toMarkdown(hover), toRange(hover.range));
      },
    }),
    vscode.languages.registerDefinitionProvider('persona', {
      async provideDefinition(document, position) {
        const location = await client.callAt(document, 'define', position);
        const definition = location && toLocation(location, document.uri);
        if (definition) onDefinition(definition);
        return definition;
      },
    }),
  );
}

function toCompletionItem(suggestion: Suggestion, range: vscode.Range): vscode.CompletionItem {
  const { label, kind, insert = label, detail, description, continues } = suggestion;
  return {
    label: { label, description: detail },
    kind: KINDS[kind],
    insertText: insert,
    documentation: description,
    range,
    command: continues ? { title: 'Suggest', command: 'editor.action.triggerSuggest' } : undefined,
  };
}

function toMarkdown({ title, description, excerpt }: Hover): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString('**').appendText(title).appendMarkdown('**\n\n');
  if (description) markdown.appendText(description);
  return excerpt ? markdown.appendCodeblock(excerpt, 'persona') : markdown;
}
