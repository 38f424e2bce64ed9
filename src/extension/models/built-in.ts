import { existsSync } from 'node:fs';
import { getCachedModelPath, getCachePath } from '../../models/local/cache.ts';
import {
  findLocalModel,
  formatByteCount,
  getDownloadSize,
  getRequiredMemory,
  LOCAL_MODELS,
} from '../../models/local/catalog.ts';
import { LOCAL_PREFIX } from '../../models/providers.ts';
import { confirmAction } from '../notify.ts';

const MAX_UNCONFIRMED_DOWNLOAD_BYTES = 1e9;
const HUB_PREFIX = `${LOCAL_PREFIX}/hf:`;

/** Each model's name, as a study gives it, with its summary. The largest, the default, is first. */
export const builtInModels = new Map(
  LOCAL_MODELS.toReversed().map((entry) => {
    const size = getDownloadSize(entry);
    const [download, memory] = [size, getRequiredMemory(size)].map(formatByteCount);
    const summary = `${download} download, ${memory} of memory. ${entry.summary}`;
    return [`${LOCAL_PREFIX}/${entry.name}`, summary];
  }),
);

/** The hub is not contacted before consent, so the file's size is not known. */
async function confirmHubDownload(name: string): Promise<void> {
  const path = name.slice(HUB_PREFIX.length);
  if (existsSync(getCachePath('models', 'hf', ...path.split('/')))) return;
  await confirmAction(
    `Download ${path} from Hugging Face?`,
    `A model file can have many gigabytes. It is downloaded once to ${getCachePath('models')}. An interrupted download is resumed.`,
    'Download',
  );
}

/** A file can name a model, so the user may not have seen its size in the picker. */
export async function confirmDownload(name: string): Promise<void> {
  if (name.startsWith(HUB_PREFIX)) return confirmHubDownload(name);
  const entry = findLocalModel(name);
  if (!entry || existsSync(getCachedModelPath(entry))) return;
  const size = getDownloadSize(entry);
  if (size <= MAX_UNCONFIRMED_DOWNLOAD_BYTES) return;
  await confirmAction(
    `Download ${name} (${formatByteCount(size)})?`,
    `It is downloaded once from Hugging Face to ${getCachePath('models')}, and needs ${formatByteCount(getRequiredMemory(size))} of memory. An interrupted download is resumed.`,
    'Download',
  );
}
