import * as vscode from 'vscode';
import { computeEdit } from '../../language/positions.ts';
import { getPersonaText } from '../../studies/effect/paraphrase.ts';
import { draftParaphrases } from '../../workflows/paraphrase.ts';
import { formatQuantity } from '../../report/format.ts';
import { checkTrust, NextStepError } from '../errors.ts';
import type { ExtensionServices } from '../services.ts';
import { toWorkspaceEdit } from '../language/convert.ts';
import { ensureModelAccess } from '../models/credentials.ts';
import { createCommandStep, requireAnswer, runWithProgress, showNotification } from '../notify.ts';
import { CHANGE_LIMIT, describeProgress } from '../runs/execute-task.ts';
import { readSettings } from '../settings.ts';

/** The drafts arrive as one unsaved edit, to be read and kept or undone. */
export async function addParaphrases(services: ExtensionServices, file: string): Promise<void> {
  checkTrust();
  const document = await vscode.workspace.openTextDocument(file);
  const study = await services.analysis.calls.load(file);
  // Refuses a file that cannot take paraphrases, before a model is picked or paid.
  getPersonaText(study);
  const name = study.models[0] ?? (await requireAnswer(services.models.pick()));
  await ensureModelAccess(services.models, [name]);
  const result = await runWithProgress(`Asking ${name} for paraphrases`, (signal, setMessage) =>
    draftParaphrases(study, name, {
      access: services.models.access,
      maxCost: readSettings(file).maxCost,
      signal,
      onProgress: (progress) => setMessage(describeProgress(progress).message),
    }),
  );
  if ('reason' in result) {
    if (result.reason === 'error') throw result.error;
    if (result.reason !== 'budget') return;
    const resume = createCommandStep('Resume', 'personaLab.draftParaphrases', { file });
    return showNotification('warning', result.message, CHANGE_LIMIT, resume);
  }

  const { file: drafted, drafts } = result;
  const { text } = study.template.file;
  const edit = toWorkspaceEdit(document.uri, [computeEdit(text, drafted.text)]);
  if (document.getText() !== text || !(await vscode.workspace.applyEdit(edit))) {
    const message = 'The file changed while the model wrote, so it was left alone.';
    throw new NextStepError(message, 'Try Again', 'personaLab.draftParaphrases', { file });
  }
  const added = formatQuantity(drafts.length, 'paraphrase');
  showNotification('info', `Added ${added}. Check that each means the same before you run it.`);
}
