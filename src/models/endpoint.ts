import type { ModelAccess } from './access.ts';
import { ModelError } from './errors.ts';
import {
  LOCAL_PREFIX,
  createPrefixError,
  findProvider,
  PROVIDERS,
  splitModelName,
  type Provider,
} from './providers.ts';

export interface Endpoint {
  provider: Provider;
  baseUrl: string;
  origin: string;
}

/** The provider for `ModelAccess.baseUrl`, which may be local or hosted. */
const ANY_SERVER: Provider = {
  id: '',
  name: 'The server',
  hosted: false,
  apiPath: '',
  keyVariable: 'PERSONA_API_KEY',
  urlVariable: '',
  concurrency: 16,
};

export function isBuiltIn(model: string, access: ModelAccess): boolean {
  return access.baseUrl === undefined && splitModelName(model).prefix === LOCAL_PREFIX;
}

export function takesBatches(model: string, access: ModelAccess): boolean {
  return access.baseUrl !== undefined || findProvider(model)?.id === 'openai';
}

/** The model's name as its server knows it. */
export function getServerModelId(model: string, access: ModelAccess): string {
  return access.baseUrl === undefined ? splitModelName(model).id : model;
}

/** Where calls to a model go. `openai/` alone names a provider's endpoint. Throws a ModelError. */
export function resolveEndpoint(model: string, access: ModelAccess): Endpoint {
  if (access.baseUrl !== undefined)
    return createEndpoint(access.baseUrl, ANY_SERVER, 'The base URL');
  const provider = findProvider(model);
  if (!provider)
    throw new ModelError('unknown-provider', createPrefixError(model).message, { model });
  const configured = access.endpoints?.[provider.id];
  if (configured) return createEndpoint(configured, provider, `The endpoint for "${provider.id}"`);
  const address = readEnvVariable(provider.urlVariable, access) || provider.baseUrl;
  if (address) return createEndpoint(address, provider, provider.urlVariable);
  const message = `${provider.name} needs your resource's address. Set ${provider.urlVariable}.`;
  throw new ModelError('missing-endpoint', message, { model });
}

/** The key that belongs to the endpoint's origin. Throws a ModelError if one is needed and missing. */
export async function resolveApiKey(
  endpoint: Endpoint,
  access: ModelAccess,
): Promise<string | undefined> {
  const { provider, origin } = endpoint;
  const usesEnvKey = isEnvKeyForOrigin(endpoint, access);
  const key =
    (await access.keyFor?.(origin))?.trim() ||
    (usesEnvKey ? readEnvVariable(provider.keyVariable, access) : undefined);
  if (key && /[^ -~]/.test(key)) {
    const message = `The key for ${origin} has a line break or an unusual character. Copy it again.`;
    throw new ModelError('bad-key', message, { origin });
  }
  if (key || !provider.hosted) return key;
  const source = provider.keysUrl ? ` You can make one at ${provider.keysUrl}.` : '';
  const step = usesEnvKey
    ? `Set ${provider.keyVariable}, or enter one in the editor.${source}`
    : `${provider.keyVariable} belongs to another address, so enter one in the editor.`;
  throw new ModelError('missing-key', `There is no key for ${origin}. ${step}`, { origin });
}

/** A key in the environment goes with the address in the environment, or else with its issuer's. */
function isEnvKeyForOrigin({ provider, origin }: Endpoint, access: ModelAccess): boolean {
  const keyOwnerUrl =
    readEnvVariable(provider.urlVariable, access) ?? (provider.hosted && provider.baseUrl);
  return !keyOwnerUrl || (URL.canParse(keyOwnerUrl) && new URL(keyOwnerUrl).origin === origin);
}

export function readEnvVariable(
  name: string,
  { env = process.env }: ModelAccess,
): string | undefined {
  return env[name]?.trim() || undefined;
}

/** `source` names where `address` came from, for error messages. */
function createEndpoint(address: string, provider: Provider, source: string): Endpoint {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The address is not repeated in these messages: a wrong one may hold a key.
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    const message = `${source} must be a URL such as http://127.0.0.1:8000/v1.`;
    throw new ModelError('bad-endpoint', message);
  }
  if (url.username || url.password || url.search) {
    const message = `Take the password or query out of the address, and put the key in ${provider.keyVariable}.`;
    throw new ModelError('bad-endpoint', message);
  }
  const path = url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || provider.apiPath;
  const { origin } = url;
  return { provider: applyDialect(provider, origin), baseUrl: origin + path, origin };
}

/** A hosted service behaves the same by whichever name it is reached. Keys are not affected. */
function applyDialect(provider: Provider, origin: string): Provider {
  const owner = PROVIDERS.find(
    ({ hosted, baseUrl }) => hosted && baseUrl?.startsWith(`${origin}/`),
  );
  if (owner) return { ...provider, dialect: owner.dialect, tokenLimitField: owner.tokenLimitField };
  // OPENAI_BASE_URL is the usual way to reach any compatible server.
  const isUnknown = provider === ANY_SERVER || provider.id === 'openai';
  return isUnknown ? { ...provider, dialect: 'unknown' } : provider;
}
