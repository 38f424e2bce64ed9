import { parse } from 'node:path';
import type * as vscode from 'vscode';
import { formatQuantity, joinSentences } from '../../report/format.ts';
import { TABLE_EXTENSIONS } from '../../tables/read-table.ts';
import { pickFilePath, showNotification } from '../notify.ts';
import { IMPORT_TITLE, importWithPrompts } from '../questionnaire-prompts.ts';
import { createFile } from './new-file.ts';

export async function importFile(uri?: vscode.Uri): Promise<void> {
  const filters = { 'Tables, FHIR and REDCap': [...TABLE_EXTENSIONS, 'json'] };
  const file = uri?.fsPath ?? (await pickFilePath(IMPORT_TITLE, filters));
  const { imported, form } = await importWithPrompts(file);
  const { dir, name } = parse(file);
  const stem = form?.replace(/[^\p{L}\p{N}]+/gu, '-') ?? name;
  await createFile(dir, stem, '.questionnaire.yaml', imported.yaml);
  showNotification(
    'info',
    joinSentences(`Imported ${formatQuantity(imported.items, 'item')}.`, ...imported.notes),
  );
}
