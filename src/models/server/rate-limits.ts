import type { ResponseHeaders } from '../access.ts';
import type { RateLimitQuota } from '../model.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The delay that an error response's headers request. */
export function getRetryAfterMs(headers: ResponseHeaders): number | undefined {
  const exact = Number.parseFloat(headers.get('retry-after-ms') ?? '');
  if (exact >= 0) return exact;
  const retryAfter = parseDelayMs(headers.get('retry-after'));
  if (retryAfter !== undefined) return retryAfter;
  const quota = getRateLimitQuota(headers, 1);
  return quota?.calls === 0 ? quota.renewsInMs : undefined;
}

/** The tighter of the limits on requests and on tokens. */
export function getRateLimitQuota(
  headers: ResponseHeaders,
  tokensPerCall: number,
): RateLimitQuota | undefined {
  const limits = [parseQuota(headers, 'requests', 1), parseQuota(headers, 'tokens', tokensPerCall)];
  return limits
    .filter((quota) => quota !== undefined)
    .sort((a, b) => a.calls - b.calls || b.renewsInMs - a.renewsInMs)[0];
}

function parseQuota(
  headers: ResponseHeaders,
  unit: string,
  perCall: number,
): RateLimitQuota | undefined {
  const remaining = Number.parseFloat(headers.get(`x-ratelimit-remaining-${unit}`) ?? '');
  // Azure sends -1 for "no limit".
  if (!(remaining >= 0)) return undefined;
  const renewsInMs = parseDelayMs(headers.get(`x-ratelimit-reset-${unit}`));
  if (renewsInMs === undefined) return undefined;
  return { calls: Math.floor(remaining / Math.max(perCall, 1)), renewsInMs };
}

/** Seconds, a duration such as `6m0s`, or a date. */
function parseDelayMs(text: string | null): number | undefined {
  if (!text) return undefined;
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text)) {
    const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
    return parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit!]!, 0);
  }
  const date = Date.parse(text);
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}
