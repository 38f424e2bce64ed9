import * as vscode from 'vscode';
import { getErrorMessage } from '../../input/problem.ts';
import { ModelError } from '../../models/errors.ts';
import { getHubNameError } from '../../models/local/catalog.ts';
import { listModels } from '../../models/open-model.ts';
import { LOCAL_PREFIX, PROVIDERS, type Provider } from '../../models/providers.ts';
import { checkTrust } from '../errors.ts';
import { openSettings, pickFilePath, pickItem, promptForText } from '../notify.ts';
import { ensureModelAccess, setKey } from './credentials.ts';
import { builtInModels } from './built-in.ts';
import { isChatModel } from './chat-models.ts';
import type { Models } from './models.ts';

interface Choice extends vscode.QuickPickItem {
  choose?: () => string | Promise<string>;
}

const TITLE = 'Choose a Model';
/** The walkthrough takes the focus as its page loads, which would close a prompt. */
const PROMPT = { title: TITLE, ignoreFocusOut: true };

/** No server is contacted until the user picks its provider. */
export async function pickModel(models: Models): Promise<string> {
  const createModelChoice = (label: string): Choice => ({
    label,
    detail: builtInModels.get(label),
    choose: () => label,
  });
  const createProviderChoice = (provider: Provider): Choice => ({
    label: `${provider.name}…`,
    choose: () => pickServerModel(models, provider),
  });
  const builtIn = [...builtInModels.keys()].filter((name) => !models.recent.includes(name));
  const groups: Record<string, Choice[]> = {
    recent: models.recent.map(createModelChoice),
    'no key needed': [
      ...builtIn.map(createModelChoice),
      { label: 'GGUF File…', choose: pickFile },
      { label: 'GGUF from Hugging Face…', choose: pickHubFile },
    ],
    hosted: PROVIDERS.filter(({ hosted }) => hosted).map(createProviderChoice),
    'your own server': PROVIDERS.filter(({ hosted }) => !hosted).map(createProviderChoice),
  };
  const items = Object.entries(groups).flatMap<Choice>(([label, choices]) => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...choices,
  ]);
  const options = { ...PROMPT, placeHolder: 'Pick a model, or a provider to list its models' };
  return (await pickItem(items, options)).choose!();
}

async function pickServerModel(models: Models, provider: Provider): Promise<string> {
  const { id, name } = provider;
  checkTrust();
  await ensureModelAccess(models, [`${id}/`]);
  // A server may list models that it has no deployment of, or leave some out.
  const alternatives: Choice[] = [
    { label: '$(edit) Another Name…', alwaysShow: true, choose: () => typeModelName(provider) },
    { label: '$(arrow-left) Another Provider…', alwaysShow: true, choose: () => pickModel(models) },
  ];
  const choices = listModels(id, models.access).then(
    (names) => {
      const chatModels = names.filter(isChatModel);
      for (const model of chatModels) models.listedModels.add(model);
      return [...chatModels.map((label) => ({ label, choose: () => label })), ...alternatives];
    },
    (error: unknown) => [...listRecoveryChoices(models, provider, error), ...alternatives],
  );
  return (await pickItem<Choice>(choices, { ...PROMPT, placeHolder: `Models on ${name}` }))
    .choose!();
}

function listRecoveryChoices(models: Models, provider: Provider, error: unknown): Choice[] {
  const retry = (): Promise<string> => pickServerModel(models, provider);
  const enterKey: Choice = {
    label: '$(key) Enter Key…',
    choose: () => setKey(models, { model: `${provider.id}/` }).then(retry),
  };
  const setEndpoint: Choice = {
    label: '$(gear) Set Endpoint…',
    async choose() {
      await openSettings('endpoints');
      throw new vscode.CancellationError();
    },
  };
  return [
    {
      label: '$(refresh) Listing Failed: Try Again',
      detail: getErrorMessage(error),
      choose: retry,
    },
    error instanceof ModelError && error.cause === 'bad-key' ? enterKey : setEndpoint,
  ];
}

async function typeModelName({ id, name }: Provider): Promise<string> {
  const typed = await promptForText({
    ...PROMPT,
    prompt: `The model's name on ${name}.`,
    validateInput: (text) => (text.trim() ? undefined : 'Enter a name.'),
  });
  return `${id}/${typed.trim()}`;
}

async function pickHubFile(): Promise<string> {
  const typed = await promptForText({
    ...PROMPT,
    prompt: 'An instruct model on Hugging Face. It is downloaded at its first run.',
    placeHolder: 'OWNER/REPO/FILE.gguf',
    validateInput: (text) => getHubNameError(`hf:${text.trim()}`),
  });
  return `${LOCAL_PREFIX}/hf:${typed.trim()}`;
}

async function pickFile(): Promise<string> {
  return `${LOCAL_PREFIX}/${await pickFilePath(TITLE, { 'GGUF models': ['gguf'] })}`;
}
