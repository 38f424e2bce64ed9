import type { Model } from '../../models/model.ts';
import { openModel } from '../../models/open-model.ts';
import { formatDownload } from '../../workflows/wording.ts';
import { runWithProgress } from '../notify.ts';
import { ensureModelAccess } from './credentials.ts';
import type { Models } from './models.ts';

/** Opens a model outside any run. Shows a cancellable notification only if the model has to be downloaded. */
export async function openWithProgress(
  models: Models,
  name: string,
  signal: AbortSignal,
): Promise<Model> {
  await ensureModelAccess(models, [name]);
  const controller = new AbortController();
  let message: string | undefined;
  let setMessage: ((message: string) => void) | undefined;
  const opening = openModel(name, models.access, {
    signal: AbortSignal.any([signal, controller.signal]),
    onDownload(download) {
      const previous = message;
      const isComplete = download.receivedBytes === download.totalBytes;
      message = isComplete ? `Preparing ${name}` : formatDownload(name, download);
      if (previous === undefined) void runWithProgress('Persona Lab', followDownload);
      else if (message !== previous) setMessage?.(message);
    },
  });
  async function followDownload(
    cancelSignal: AbortSignal,
    setter: (message: string) => void,
  ): Promise<void> {
    cancelSignal.addEventListener('abort', () => controller.abort());
    setMessage = setter;
    setMessage(message!);
    await Promise.allSettled([opening]);
  }
  return opening;
}
