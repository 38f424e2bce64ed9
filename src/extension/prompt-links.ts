/** Which .persona files link to which prompts. */
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { readSourceFile, resolveReference } from '../input/files.ts';
import { findPersonaFiles } from './persona-files.ts';
import type { WorkspaceFiles } from './workspace-files.ts';

export interface PromptLinkEntry {
  personaPath: string;
  file: string;
  symbol?: string;
}

export async function findPromptLinks(files: WorkspaceFiles): Promise<PromptLinkEntry[]> {
  const links = (await findPersonaFiles()).map(async (personaPath): Promise<PromptLinkEntry[]> => {
    const source = await readSourceFile(
      personaPath,
      files.sourceFor(vscode.Uri.file(personaPath)),
    ).catch(() => null);
    // Most workspaces have no link, and then load no YAML parser.
    if (!source || !/^prompt *:/im.test(source.text)) return [];
    const { getNestedValue, readFrontMatter } = await import('../language/front-matter/read.ts');
    const link = getNestedValue(readFrontMatter(source)?.document.toJSON(), 'prompt');
    const [file, symbol] = [getNestedValue(link, 'file') ?? link, getNestedValue(link, 'symbol')];
    if (typeof file !== 'string') return [];
    const path = vscode.Uri.file(resolveReference(dirname(personaPath), file)).fsPath;
    return [{ personaPath, file: path, symbol: typeof symbol === 'string' ? symbol : undefined }];
  });
  return (await Promise.allSettled(links)).flatMap((each) =>
    each.status === 'fulfilled' ? each.value : [],
  );
}
