import * as vscode from 'vscode';
import { getErrorMessage } from '../../input/problem.ts';
import { resolveEndpoint, isBuiltIn, resolveApiKey, type Endpoint } from '../../models/endpoint.ts';
import { ModelError, type ModelErrorDetails } from '../../models/errors.ts';
import { checkKey } from '../../models/open-model.ts';
import { findProvider, PROVIDERS, type Provider } from '../../models/providers.ts';
import {
  escapeLinks,
  pickItem,
  promptForText,
  requireAnswer,
  showNotification,
} from '../notify.ts';
import { saveEndpoint } from '../settings.ts';
import { confirmDownload } from './built-in.ts';
import type { Models } from './models.ts';

/** Prompts for each model's missing endpoint, missing key or consent to a large download. */
export async function ensureModelAccess(models: Models, names: readonly string[]): Promise<void> {
  for (const name of names) {
    if (isBuiltIn(name, models.access)) {
      await confirmDownload(name);
      continue;
    }
    const endpoint = await ensureEndpoint(models, name);
    try {
      await resolveApiKey(endpoint, models.access);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      await promptForKey(models, endpoint);
    }
  }
}

/** For the server that a call failed on, or else one that the user picks. */
export async function setKey(models: Models, failed?: ModelErrorDetails): Promise<true> {
  const name = failed?.model ?? `${(await pickProvider()).id}/`;
  const endpoint = await ensureEndpoint(models, name);
  await promptForKey(models, endpoint);
  showNotification('info', `The key is saved for ${endpoint.origin}.`);
  return true;
}

export async function removeKey(models: Models): Promise<void> {
  if (models.originsWithKeys.length === 0) return showNotification('info', 'No key is saved.');
  const options = { placeHolder: 'Remove the key for' };
  const origin = await requireAnswer(vscode.window.showQuickPick(models.originsWithKeys, options));
  await models.storeKey(origin, undefined);
}

async function pickProvider(): Promise<Provider> {
  const items = PROVIDERS.map((provider) => ({ label: provider.name, provider }));
  return (await pickItem(items, { placeHolder: 'Set the key for' })).provider;
}

async function ensureEndpoint(models: Models, name: string): Promise<Endpoint> {
  try {
    return resolveEndpoint(name, models.access);
  } catch (error) {
    if (!(error instanceof ModelError && error.cause === 'missing-endpoint')) throw error;
  }
  const { id, name: title } = findProvider(name)!;
  const address = await promptForText({
    title,
    prompt: "Your resource's address.",
    validateInput(text) {
      try {
        return void resolveEndpoint(name, { endpoints: { [id]: text.trim() } });
      } catch (error) {
        return getErrorMessage(error);
      }
    },
  });
  await saveEndpoint(id, address.trim());
  return resolveEndpoint(name, models.access);
}

/** A key that fails the check can be kept on purpose: some keys may chat but not list models. */
async function promptForKey(models: Models, { provider, origin }: Endpoint): Promise<void> {
  const box = vscode.window.createInputBox();
  const source = provider.keysUrl ? ` [Get a key](${provider.keysUrl}).` : '';
  box.title = `${provider.name} API Key`;
  box.prompt = `It is kept in secret storage, and sent only to ${origin}.${source}`;
  box.password = box.ignoreFocusOut = true;
  const accepted = new Promise<string | undefined>((resolve) => {
    box.onDidHide(() => resolve(undefined));
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(async () => {
      const key = box.value.trim();
      if (!key || box.busy) return;
      if (box.validationMessage) return resolve(key);
      box.busy = true;
      const keyError = await checkKey(provider.id, key, models.access).catch(
        (error: Error) => error,
      );
      box.busy = false;
      if (box.value.trim() !== key) return;
      if (keyError)
        box.validationMessage = `${escapeLinks(keyError.message)} Correct it, or press Enter to keep it anyway.`;
      else resolve(key);
    });
  });
  box.show();
  const key = await requireAnswer(accepted).finally(() => void box.dispose());
  await models.storeKey(origin, key);
}
