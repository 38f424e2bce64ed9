import { formatQuantity } from '../../report/format.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { createJudgeTask } from '../../workflows/run.ts';
import { checkTrust } from '../errors.ts';
import { confirmAction, requireAnswer } from '../notify.ts';
import type { ExtensionServices } from '../services.ts';
import { executeTask } from './execute-task.ts';

/** Has a model of the user's choice judge the run's stored replies. */
export async function judgeRun(
  services: ExtensionServices,
  { file, directory }: RunRef,
): Promise<void> {
  checkTrust();
  const task = await createJudgeTask(directory, await requireAnswer(services.models.pick()));
  if (task.openPersonaSlotCount > 0) {
    const missing = formatQuantity(task.openPersonaSlotCount, 'reply', 'replies');
    const detail = `It lacks ${missing}, which the persona would now be asked for.`;
    await confirmAction('This run is not finished. Finish it too?', detail, 'Finish and Judge');
  }
  await executeTask(services, file, task);
}
