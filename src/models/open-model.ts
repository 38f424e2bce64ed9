import type { ModelAccess } from './access.ts';
import { resolveEndpoint, isBuiltIn, getServerModelId } from './endpoint.ts';
import { ModelError } from './errors.ts';
import type { DownloadOptions } from './local/download.ts';
import type { Model } from './model.ts';
import { splitModelName } from './providers.ts';
import type { Connection } from './server/connection.ts';

/** `name` is as a study gives it. Rejects with a ModelError. The caller must `close` the model. */
export async function openModel(
  name: string,
  access: ModelAccess = {},
  options: DownloadOptions = {},
): Promise<Model> {
  if (isBuiltIn(name, access)) {
    const { openLocalModel } = await import('./local/local-model.ts');
    const { resolveModelFile } = await import('./local/model-files.ts');
    return openLocalModel(await resolveModelFile(splitModelName(name).id), options);
  }
  const { ServerModel } = await import('./server/server-model.ts');
  return new ServerModel(await openConnection(name, access), getServerModelId(name, access));
}

/** The provider's models, sorted, as a study would name them. Rejects with a ModelError. */
export async function listModels(providerId: string, access: ModelAccess = {}): Promise<string[]> {
  const connection = await openConnection(`${providerId}/`, access);
  const prefix = access.baseUrl === undefined ? `${providerId}/` : '';
  return (await connection.listModelIds()).map((id) => prefix + id).sort();
}

/** Tries a key at no cost, before it is stored. Resolves to what is wrong with it, if anything. */
export async function checkKey(
  providerId: string,
  key: string,
  access: ModelAccess = {},
): Promise<ModelError | undefined> {
  try {
    const connection = await openConnection(`${providerId}/`, { ...access, keyFor: () => key });
    // OpenRouter lists its models to anyone.
    if (providerId !== 'openrouter') await connection.listModelIds();
    else await connection.getMetadata({ url: '/key' });
    return undefined;
  } catch (error) {
    if (error instanceof ModelError) return error;
    throw error;
  }
}

/** The HTTP modules are loaded only here, when a server is first needed. */
export async function openConnection(name: string, access: ModelAccess): Promise<Connection> {
  const endpoint = resolveEndpoint(name, access);
  const { Connection } = await import('./server/connection.ts');
  return Connection.open(name, endpoint, access);
}
