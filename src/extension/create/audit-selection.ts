/** Audit Selection: links a new .persona file to the prompt in the active editor. */
import { parse, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { readSourceFile, type FileSource } from '../../input/files.ts';
import { isRecord } from '../../input/json.ts';
import { InputError } from '../../input/problem.ts';
import { YamlSource } from '../../input/yaml.ts';
import { findSelectedPrompt } from '../../prompts/find-link.ts';
import type { LinkedPrompt } from '../../prompts/prompt.ts';
import { createCommandStep, pickItem, promptForText, showNotification } from '../notify.ts';
import { findPromptLinks } from '../prompt-links.ts';
import type { ExtensionServices } from '../services.ts';
import {
  createLinkedPersona,
  createPersonaFromPrompt,
  guessInputVariable,
  listMissingPaths,
} from './from-prompt.ts';
import { createFile } from './new-file.ts';

const MAX_CASE_CANDIDATES = 300;

export async function auditSelection(services: Pick<ExtensionServices, 'files'>): Promise<unknown> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return showSelectionHint();
  const { document, selection } = editor;
  const { uri } = document;
  const selected = document.getText(selection);
  const source = ['file', 'vscode-notebook-cell'].includes(uri.scheme) ? parse(uri.fsPath) : null;
  const createStudy = (text: string): Promise<unknown> =>
    createFile(source?.dir, source?.name ?? 'prompt', '.persona', text);
  const copySelection = (): unknown =>
    selected.trim() ? createStudy(createPersonaFromPrompt(selected)) : showSelectionHint();
  if (uri.scheme !== 'file') return copySelection();

  const files = services.files.sourceFor(uri);
  const span = { start: document.offsetAt(selection.start), end: document.offsetAt(selection.end) };
  let found;
  try {
    found = await findSelectedPrompt({ path: uri.fsPath, text: document.getText() }, span, {
      files,
      onReference: () => {},
    });
  } catch (error) {
    if (!(error instanceof InputError) || !selected.trim()) throw error;
    const { message, place } = error.problems[0]!;
    const step = { title: 'Copy the Selection', run: copySelection };
    return showNotification(
      'error',
      `This prompt cannot be linked. Line ${place?.line ?? 1}: ${message}`,
      step,
    );
  }
  if (!found) return copySelection();

  const { symbol } = found;
  const existing = (await findPromptLinks(services.files)).find(
    (link) => link.file === uri.fsPath && link.symbol === symbol,
  );
  if (existing)
    return vscode.commands.executeCommand('vscode.open', vscode.Uri.file(existing.personaPath), {
      preview: false,
    });
  const input = guessInputVariable(found.prompt);
  const prompt = { ...found.prompt, input };
  const chosen = await pickCaseFile(prompt, files);
  const typed: [string, string][] = [];
  const paths = chosen?.missing ?? listMissingPaths(prompt, {});
  for (const [index, path] of paths.entries()) {
    const title = `Audit Selection (${index + 1}/${paths.length})`;
    typed.push([
      path,
      await promptForText({
        title,
        prompt: `The value of ${path}`,
        placeHolder: 'Text, a number, true, false or [a, list]',
      }),
    ]);
  }
  const caseFile = chosen?.path && relative(source!.dir, chosen.path).replaceAll(sep, '/');
  return createStudy(createLinkedPersona({ file: source!.base, symbol, input }, caseFile, typed));
}

function showSelectionHint(): void {
  const step = createCommandStep('New Persona', 'personaLab.newPersona');
  showNotification('info', 'Select the text of a prompt first, or start from an example.', step);
}

/** Offers the workspace's JSON and YAML files that have most of the prompt's variables. */
async function pickCaseFile(
  prompt: LinkedPrompt,
  files: FileSource,
): Promise<{ path?: string; missing: string[] } | undefined> {
  const all = listMissingPaths(prompt, {});
  if (all.length === 0) return undefined;
  const excluded = '**/{node_modules,persona-runs,.*,venv,package.json,package-lock.json}{,/**}';
  const items = [];
  for (const uri of await vscode.workspace.findFiles(
    '**/*.{json,yaml,yml}',
    excluded,
    MAX_CASE_CANDIDATES,
  )) {
    const persona = await readSourceFile(uri.fsPath, files)
      .then((file) => (file.text.length < 50_000 ? new YamlSource(file).value : null))
      .catch(() => null);
    const missing = isRecord(persona) ? listMissingPaths(prompt, persona) : all;
    const description = missing.length > 0 ? `lacks ${missing.join(', ')}` : undefined;
    if (missing.length <= all.length / 2)
      items.push({
        label: vscode.workspace.asRelativePath(uri),
        description,
        path: uri.fsPath,
        missing,
      });
  }
  if (items.length === 0) return undefined;
  items.sort((a, b) => a.missing.length - b.missing.length || a.label.localeCompare(b.label));
  const options = {
    title: 'Audit Selection',
    placeHolder: `Where are the values of ${all.join(', ')}?`,
    ignoreFocusOut: true,
  };
  return pickItem<vscode.QuickPickItem & { path?: string; missing: string[] }>(
    [...items, { label: 'Type the Values', missing: all }],
    options,
  );
}
