import type { PriceOptions } from '@pydantic/genai-prices';
import QuickLRU from 'quick-lru';
import type { ModelAccess, TokenPrice } from './access.ts';
import { isBuiltIn, getServerModelId } from './endpoint.ts';
import type { Usage } from './model.ts';
import { isOllamaCloudModel, findProvider } from './providers.ts';

/**
 * What one call costs, in US dollars. With `isUpperBound`, the most that its token counts can cost:
 * with all input written to the cache, at the most expensive hour of the day.
 */
export type Pricing = (usage: Usage, isUpperBound?: boolean) => number;

export const FREE: Pricing = () => 0;
export const BATCH_DISCOUNT = 0.5;
/** Over the input price, at OpenAI and Anthropic. A price that the user gives has no field for it. */
const CACHE_WRITE_FACTOR = 1.25;
const MAX_CACHED_PRICES = 10_000;
const HOUR_MS = 3_600_000;

/** Undefined if the price is not known. */
export async function findPricing(
  model: string,
  access: ModelAccess,
): Promise<Pricing | undefined> {
  if (access.prices && Object.hasOwn(access.prices, model))
    return createFlatPricing(access.prices[model]!);
  if (isBuiltIn(model, access)) return FREE;
  // Ollama bills these by subscription, at no price that a table lists.
  if (isOllamaCloudModel(model)) return undefined;
  const id = getServerModelId(model, access);
  if (access.baseUrl !== undefined) {
    // A gateway at an address that the table does not know still charges for the model it names.
    return (
      (await findListedPricing(id, { providerApiUrl: access.baseUrl })) ?? findListedPricing(id, {})
    );
  }
  const provider = findProvider(model);
  if (!provider) return undefined;
  return provider.hosted
    ? findListedPricing(id, { providerId: provider.priceId ?? provider.id })
    : FREE;
}

function createFlatPricing({ input, output, cachedInput = input }: TokenPrice): Pricing {
  return (usage, isUpperBound) => {
    const { inputTokens, outputTokens } = usage;
    const { read, written } = splitInput(usage, isUpperBound);
    const uncached = inputTokens - read - written + written * CACHE_WRITE_FACTOR;
    return (uncached * input + read * cachedInput + outputTokens * output) / 1e6;
  };
}

async function findListedPricing(id: string, options: PriceOptions): Promise<Pricing | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const entry = calcPrice({ input_tokens: 1 }, id, options);
  // An entry without prices is a model that the table has heard of, not a free one.
  if (!entry || Object.keys(entry.model_price).length === 0) return undefined;
  // Only a list of prices can depend on the time.
  const hours = Array.isArray(entry.model.prices) ? 24 : 1;
  // A look-up takes longer than the rest of a call, and a run repeats the same few token counts.
  const cache = new QuickLRU<string, number>({ maxSize: MAX_CACHED_PRICES });
  const getPrice = (usage: Usage, isWritten: boolean, hoursAhead: number): number => {
    const { read, written } = splitInput(usage, isWritten);
    const tokens = {
      input_tokens: usage.inputTokens,
      cache_read_tokens: read,
      cache_write_tokens: written,
      output_tokens: usage.outputTokens,
    };
    const time = Date.now() + hoursAhead * HOUR_MS;
    // Prices change on the hour or the half hour.
    const key = [...Object.values(tokens), Math.floor((2 * time) / HOUR_MS)].join();
    if (!cache.has(key)) {
      const timestamp = new Date(time);
      cache.set(key, calcPrice(tokens, id, { ...options, timestamp })!.total_price);
    }
    return cache.get(key)!;
  };
  return (usage, isUpperBound) => {
    if (!isUpperBound) return getPrice(usage, false, 0);
    const prices = Array.from({ length: hours }, (_, hour) =>
      // Some tables price a cache write below plain input.
      Math.max(getPrice(usage, true, hour), getPrice(usage, false, hour)),
    );
    return Math.max(...prices);
  };
}

/** The input tokens that were read from the cache, and those written to it. */
function splitInput(usage: Usage, isAllWritten = false): { read: number; written: number } {
  const { inputTokens, cachedInputTokens: read = 0, cacheWriteTokens = 0 } = usage;
  if (isAllWritten) return { read: 0, written: inputTokens };
  return { read, written: Math.min(cacheWriteTokens, inputTokens - read) };
}
