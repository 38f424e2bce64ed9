import { dirname, relative, resolve, sep } from 'node:path';
import * as vscode from 'vscode';
import { readSourceFile } from '../../input/files.ts';
import type { ListEntry } from '../../language/front-matter/edit.ts';
import type { Setup } from '../../language/front-matter/setup.ts';
import { BUILT_IN_QUESTIONNAIRES } from '../../questionnaires/built-in.ts';
import type { SetupChange } from '../../webview/editor/protocol.ts';
import type { EditorServices } from '../services.ts';
import { writeFrontMatter } from './documents.ts';

const FROM_FILE = '$(file) From a file…';
/** The names that Import Questionnaire gives, and that have the JSON schema. */
const QUESTIONNAIRE_FILES = '**/{*.questionnaire.yaml,*.questionnaire.json,questionnaires/*.yaml}';

/** Carries out what a control above the preview asks for. */
export async function changeSetup(
  change: SetupChange,
  setup: Setup,
  document: vscode.TextDocument,
  services: EditorServices,
): Promise<void> {
  switch (change.type) {
    case 'setCount':
      return writeFrontMatter(document, setup.count.keys, change.count);
    case 'removeModel':
      return writeFrontMatter(document, ['model'], setup.models.toSpliced(change.index, 1));
    case 'pickModel': {
      const model = await services.models.pick();
      if (model === undefined) return;
      const models = new Set(setup.models.toSpliced(change.index, 1, model));
      return writeFrontMatter(document, ['model'], [...models]);
    }
    case 'pickQuestionnaires': {
      const picked = await pickQuestionnaires(setup.questionnaires ?? [], document.uri);
      if (picked.length > 0) await writeFrontMatter(document, ['questionnaire'], picked);
    }
  }
}

async function pickQuestionnaires(current: string[], file: vscode.Uri): Promise<ListEntry[]> {
  const directory = dirname(file.fsPath);
  // A file that is listed already keeps its spelling, such as a leading "./".
  const toEntry = ({ fsPath }: vscode.Uri): string =>
    current.find((entry) => relative(resolve(directory, entry), fsPath) === '') ??
    relative(directory, fsPath).replaceAll(sep, '/');
  const found = await vscode.workspace.findFiles(QUESTIONNAIRE_FILES, '**/node_modules/**');
  const builtIn = BUILT_IN_QUESTIONNAIRES.map(({ id, name, summary }) => ({
    // As the file spells it, so that its entry is kept.
    entry: current.find((entry) => entry.toLowerCase() === id) ?? id,
    label: name,
    description: summary,
  }));
  const own = [...new Set([...current, ...found.map(toEntry).sort()])]
    .filter((entry) => !builtIn.some((item) => item.entry === entry))
    .map((entry) => ({ entry, label: entry }));
  const items = [...own, ...builtIn, { entry: FROM_FILE, label: FROM_FILE }];
  const picked = await vscode.window.showQuickPick(
    items.map((item) => ({ ...item, picked: current.includes(item.entry) })),
    { canPickMany: true, matchOnDescription: true, placeHolder: 'Questionnaires to ask' },
  );
  const entries = picked?.map(({ entry }) => entry) ?? [];
  if (!entries.includes(FROM_FILE)) return entries;
  const [chosen] =
    (await vscode.window.showOpenDialog({
      title: 'Questionnaire file',
      defaultUri: vscode.Uri.joinPath(file, '..'),
    })) ?? [];
  const others = entries.filter((entry) => entry !== FROM_FILE);
  if (!chosen) return others;
  const entry = toEntry(chosen);
  if (others.includes(entry)) return others;
  return [
    ...others,
    current.includes(entry) ? entry : await addImportOptions(entry, chosen.fsPath),
  ];
}

async function addImportOptions(file: string, path: string): Promise<ListEntry> {
  const { isFhir, isTable } = await import('../../questionnaires/file-kind.ts');
  if (!isTable(path) && !isFhir((await readSourceFile(path)).text)) return file;
  const { importWithPrompts } = await import('../questionnaire-prompts.ts');
  const { form, desirable } = await importWithPrompts(path);
  return (form ?? desirable) ? { file, form, desirable } : file;
}
