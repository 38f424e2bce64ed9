/** Estimates and progress, in the same words for the terminal and the editor. */
import type { DownloadProgress } from '../models/local/download.ts';
import { formatCount, formatDollars, formatQuantity, formatSpending } from '../report/format.ts';
import type { Estimate, Totals } from '../runs/estimate.ts';
import type { ModelProgress, Progress } from '../runs/progress.ts';
import type { Range } from '../runs/reply-size.ts';

const WITH_JUDGE = " (the judge's included)";

/** "1,800 answers in 18 to 1,800 calls, about $0.19, at most $2.00" */
export function formatEstimateLine(totals: Totals): string {
  const { answers, answerRange } = totals;
  const count =
    answerRange && answerRange.low < answerRange.high
      ? `${formatRange(answerRange)} answers`
      : formatQuantity(answers, 'answer');
  return `${count}${totals.judgeAnswers ? WITH_JUDGE : ''} in ${formatRange(totals.calls)} calls, ${formatCost(totals)}`;
}

function formatCost({ likelyCost, costCeiling }: Totals): string {
  if (likelyCost === null) return 'price unknown';
  if (likelyCost === 0) return 'free';
  const likely =
    likelyCost < 0.005
      ? `likely ${formatDollars(likelyCost)}`
      : `about ${formatDollars(likelyCost)}`;
  if (costCeiling === null) return `${likely}, no upper bound`;
  // Rounded up, so that it stays a bound.
  const ceiling = formatDollars(Math.ceil(Number((costCeiling * 100).toFixed(6))) / 100);
  return likelyCost > costCeiling
    ? `${likely}, but the cost limit stops it at ${ceiling}`
    : `${likely}, at most ${ceiling}`;
}

export function formatEstimate(estimate: Estimate): string {
  const lines = estimate.models.flatMap((totals) => [
    `${totals.model}: ${formatEstimateLine(totals)}`,
    `  Tokens: ${formatRange(totals.inputTokens)} in, ${formatRange(totals.outputTokens)} out`,
  ]);
  if (estimate.models.length > 1) lines.push(`In all: ${formatEstimateLine(estimate)}`);
  if (estimate.likelyCost && estimate.costCeiling === null) {
    lines.push(
      'A model can reason or write at any length. To bound the cost, set --max-cost or personaLab.maxCost.',
    );
  }
  return lines.join('\n');
}

function formatRange({ low, high }: Range): string {
  return [...new Set([low, high])].map((value) => value.toLocaleString('en')).join(' to ');
}

export function formatProgress(progress: Progress): string {
  const activity = progress.models.flatMap(describeActivity).map(({ text }) => text);
  return [...activity, formatProgressSummary(progress)].join('; ');
}

export function formatDownload(
  model: string,
  { receivedBytes, totalBytes }: DownloadProgress,
): string {
  const [received, total] = [receivedBytes, totalBytes].map((bytes) => Math.round(bytes / 1e6));
  return `Downloading ${model}, once: ${received} of ${total} MB`;
}

export function formatProgressSummary({
  done,
  total,
  calls,
  cost,
  isCostUpperBound,
  run,
}: Progress): string {
  const label = run.arms.some(({ arm }) => arm.isJudged) ? WITH_JUDGE : '';
  const spent = cost ? `, ${formatSpending(cost, isCostUpperBound)}` : '';
  return `${formatCount(done)} of ${formatQuantity(total, 'answer')}${label}, ${formatQuantity(calls, 'call')}${spent}`;
}

/** What a model is busy with, other than answering. */
export function describeActivity({
  model,
  download,
  wait,
}: ModelProgress): { kind: string; text: string }[] {
  if (download && download.receivedBytes < download.totalBytes) {
    return [{ kind: 'download', text: formatDownload(model, download) }];
  }
  const seconds = wait ? Math.ceil((wait.until - Date.now()) / 1000) : 0;
  if (!wait || seconds <= 0) return [];
  const cause = wait.reason === 'rate-limit' ? 'for the rate limit' : `to retry (${wait.fault})`;
  return [{ kind: wait.reason, text: `Waiting ${seconds} s ${cause}` }];
}
