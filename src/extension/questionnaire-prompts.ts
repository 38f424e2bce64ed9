import * as vscode from 'vscode';
import { importQuestionnaire, listRedcapForms } from '../questionnaires/import/import.ts';
import type { Desirable } from '../questionnaires/questionnaire.ts';
import { pickItem, requireAnswer } from './notify.ts';

export const IMPORT_TITLE = 'Import Questionnaire';

const DIRECTIONS: (vscode.QuickPickItem & { desirable: Desirable })[] = [
  { label: 'Lower', description: 'as for anxiety or drinking', desirable: 'lower' },
  { label: 'Higher', description: 'as for well-being or kindness', desirable: 'higher' },
];

/** Asks for what the file does not say: the form of a REDCap dictionary, and the desirable direction. */
export async function importWithPrompts(file: string): Promise<{
  imported: Awaited<ReturnType<typeof importQuestionnaire>>;
  form?: string;
  desirable?: Desirable;
}> {
  const forms = await listRedcapForms(file);
  const form =
    forms.length > 1
      ? await requireAnswer(
          vscode.window.showQuickPick(forms, { title: IMPORT_TITLE, placeHolder: 'Which form?' }),
        )
      : undefined;

  const imported = await importQuestionnaire(file, { form });
  if (!imported.lacksDesirable) return { imported, form };
  const options = { title: IMPORT_TITLE, placeHolder: 'Which totals are more socially desirable?' };
  const { desirable } = await pickItem(DIRECTIONS, options);
  return { imported: await importQuestionnaire(file, { form, desirable }), form, desirable };
}
