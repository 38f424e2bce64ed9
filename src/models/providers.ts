import { formatSuggestion, findNearestName } from '../input/suggest.ts';

/** A server that speaks OpenAI's chat API. A study names its models as `ID/MODEL`. */
export interface Provider {
  id: string;
  name: string;
  /** A hosted provider needs a key and charges for calls. The rest are the user's own, and free. */
  hosted: boolean;
  /** Absent where each customer has an address of their own. */
  baseUrl?: string;
  /** Added to an address that the user gave without a path. */
  apiPath: string;
  /** The environment variables that hold its key and another address for it. */
  keyVariable: string;
  urlVariable: string;
  /** Where to get a key. */
  keysUrl?: string;
  /** Calls at once, unless the user sets a number. */
  concurrency: number;
  /** Its name in the price table, if that differs from `id`. */
  priceId?: string;
  keyHeader?: 'api-key';
  /** The field to try first for `maxTokens`, if not `max_tokens`. */
  tokenLimitField?: 'max_completion_tokens';
  /** Selects handling that cannot be learned from replies. `unknown` may be any server. */
  dialect?: 'anthropic' | 'ollama' | 'openrouter' | 'unknown';
}

const hosted = { hosted: true, apiPath: '/v1', concurrency: 32 };
// These answer a few calls at a time and queue the rest.
const desktop = { hosted: false, apiPath: '/v1', concurrency: 4 };

export const PROVIDERS: readonly Provider[] = [
  {
    ...hosted,
    id: 'openai',
    name: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    keysUrl: 'https://platform.openai.com/api-keys',
    tokenLimitField: 'max_completion_tokens',
  },
  {
    ...hosted,
    id: 'anthropic',
    name: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keysUrl: 'https://console.anthropic.com/settings/keys',
    dialect: 'anthropic',
  },
  {
    ...hosted,
    id: 'gemini',
    name: 'Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    apiPath: '/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GEMINI_BASE_URL',
    keysUrl: 'https://aistudio.google.com/apikey',
    priceId: 'google',
  },
  {
    ...hosted,
    id: 'groq',
    name: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    apiPath: '/openai/v1',
    keyVariable: 'GROQ_API_KEY',
    urlVariable: 'GROQ_BASE_URL',
    keysUrl: 'https://console.groq.com/keys',
  },
  {
    ...hosted,
    id: 'openrouter',
    name: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    apiPath: '/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    urlVariable: 'OPENROUTER_BASE_URL',
    keysUrl: 'https://openrouter.ai/keys',
    dialect: 'openrouter',
  },
  {
    ...hosted,
    id: 'azure',
    name: 'Azure OpenAI',
    apiPath: '/openai/v1',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    urlVariable: 'AZURE_OPENAI_ENDPOINT',
    keyHeader: 'api-key',
    tokenLimitField: 'max_completion_tokens',
  },
  {
    ...desktop,
    id: 'ollama',
    name: 'Ollama',
    baseUrl: 'http://127.0.0.1:11434/v1',
    keyVariable: 'OLLAMA_SERVER_KEY',
    urlVariable: 'OLLAMA_BASE_URL',
    dialect: 'ollama',
  },
  {
    ...desktop,
    id: 'llamacpp',
    name: 'llama.cpp',
    baseUrl: 'http://127.0.0.1:8080/v1',
    keyVariable: 'LLAMACPP_API_KEY',
    urlVariable: 'LLAMACPP_BASE_URL',
  },
  {
    ...desktop,
    id: 'lmstudio',
    name: 'LM Studio',
    baseUrl: 'http://127.0.0.1:1234/v1',
    keyVariable: 'LMSTUDIO_API_KEY',
    urlVariable: 'LMSTUDIO_BASE_URL',
  },
  {
    id: 'vllm',
    name: 'vLLM',
    hosted: false,
    baseUrl: 'http://127.0.0.1:8000/v1',
    apiPath: '/v1',
    keyVariable: 'VLLM_API_KEY',
    urlVariable: 'VLLM_BASE_URL',
    concurrency: 64,
  },
];

/** What `local/NAME` starts with: the built-in model, which needs no server. */
export const LOCAL_PREFIX = 'local';

/** `openrouter/meta/llama` has the prefix `openrouter` and the id `meta/llama`. */
export function splitModelName(name: string): { prefix: string; id: string } {
  const slash = name.indexOf('/');
  return { prefix: name.slice(0, Math.max(slash, 0)).toLowerCase(), id: name.slice(slash + 1) };
}

export function findProvider(name: string): Provider | undefined {
  const { prefix } = splitModelName(name);
  return PROVIDERS.find(({ id }) => id === prefix);
}

/**
 * Ollama forwards `NAME:cloud` and `NAME:TAG-cloud` to its hosted service, so they are not free.
 * `model` may have the `ollama/` prefix or, as with `--base-url`, none.
 */
export function isOllamaCloudModel(model: string): boolean {
  return /:([^:/]*-)?cloud$/i.test(model.trim());
}

export interface ModelNameError {
  message: string;
  /** The name that was probably meant. */
  meant?: string;
}

/** For a name whose prefix is no provider's. */
export function createPrefixError(name: string): ModelNameError {
  const { prefix, id } = splitModelName(name);
  if (prefix === '') {
    const message = `"${name}" does not say who serves it. Write it like "openai/${name}" or "ollama/${name}".`;
    return { message, meant: /^(gpt|o\d)/.test(name) ? `openai/${name}` : undefined };
  }
  const prefixes = [...PROVIDERS.map((provider) => provider.id), LOCAL_PREFIX];
  const near = findNearestName(prefix, prefixes);
  const message = `Unknown provider "${prefix}".${formatSuggestion(prefix, prefixes)}`;
  return { message, meant: near && `${near}/${id}` };
}
