import { sumSimple } from 'simple-statistics';
import type { ModelAccess } from '../models/access.ts';
import { isBuiltIn } from '../models/endpoint.ts';
import { BATCH_DISCOUNT, findPricing, type Pricing } from '../models/prices.ts';
import { getSchemaBytes } from '../models/response-format.ts';
import { MAX_REPLIES_PER_CALL } from '../models/server/capabilities.ts';
import { findProvider } from '../models/providers.ts';
import { getPromptBytes, estimatePromptTokens } from '../models/tokens.ts';
import { MAX_ATTEMPT_COUNT, type ArmAnswers } from './answers.ts';
import { hashPrompt } from './journal.ts';
import { applyDecisions, extendPlan, type Arm, type Plan, type PlannedArm } from './plan.ts';
import {
  guessReplyTokens,
  guessTextTokens,
  isReasoningDefault,
  type Guess,
  type Range,
} from './reply-size.ts';
import { sumSpending } from './progress.ts';
import type { Manifest } from './records.ts';
import type { Run } from './run.ts';
import { countSlots } from './slots.ts';
import { MAX_BYTES_PER_TOKEN, TEMPLATE_TOKENS } from './usage-history.ts';

/** An arm's prompts are alike, so a few show its size. The preview estimates on each edit. */
const PROMPTS_SAMPLED = 6;
/** Rendered for all arms together, to see how many trials share a prompt. */
const TRIALS_SAMPLED = 400;

/** Real tokenizers, against our estimate. */
const TOKENIZER_SPREAD: Guess = { low: 0.8, likely: 1, high: 1.2 };
/** Providers that refuse or ignore `n`. OpenAI's reasoning models refuse it too. */
const PROVIDERS_WITHOUT_N = ['anthropic', 'gemini', 'groq', 'openrouter', 'ollama'];
/** An upper bound needs every prompt's size. This many take a few seconds to render. */
const MAX_RENDERED_PROMPTS = 100_000;

export interface EstimateOptions {
  access?: ModelAccess;
  separateCalls?: boolean;
  batch?: boolean;
  /** The run that would be resumed. Only its open slots count. */
  run?: Run;
  /** The study that `run` would be resumed with. */
  study?: unknown;
  /** The cost cap, in US dollars. */
  maxCost?: number;
  /** Above this many distinct prompts, `maxTokens` gives no `costCeiling`. */
  maxRenderedPrompts?: number;
}

/**
 * `low` is a server that takes `n` and answers tersely. `high` is a call for each answer, with
 * wordy replies and reasoning. Neither counts asking again, so `high` is no upper bound.
 */
export interface Totals {
  /** Slots to fill, with those that may be skipped and those of the likely rounds. */
  answers: number;
  /** Those of `answers` that are a judge's readings of other answers. Absent if there are none. */
  judgeAnswers?: number;
  /** Only with rounds still to decide: from those that are decided to all that are possible. */
  answerRange?: Range;
  calls: Range;
  inputTokens: Range;
  outputTokens: Range;
  /** US dollars, or null if a price is not known. */
  cost: Range | null;
  /** US dollars, or null if a price is not known. On a resume it follows the run's own usage. */
  likelyCost: number | null;
  /** US dollars that cannot be exceeded, or null if nothing bounds the length of a reply. */
  costCeiling: number | null;
}

export interface Estimate extends Totals {
  models: (Totals & { model: string })[];
}

/** Calls no model and needs no key. Without `maxTokens`, its time does not grow with the trials. */
export async function estimatePlan(plan: Plan, options: EstimateOptions = {}): Promise<Estimate> {
  const { rounds } = plan;
  const { run } = options;
  const { decisions = [], isFinished = false } = run?.manifest.rounds ?? {};
  const decided = applyDecisions(plan, decisions);
  const low = await estimateArms(decided, options);
  if (!rounds) return low;
  // The rounds go on if the study has changed since they finished.
  if (isFinished && low.answers === 0) {
    const manifest = options.study ? addRevision(run!.manifest, options.study) : run!.manifest;
    if ((await rounds.decideNext(run!.arms, decisions, manifest)) === undefined) return low;
  }
  const forecast = rounds.forecastArms(decisions);
  const likely = await estimateArms(extendPlan(decided, forecast.likely), options);
  const max = await estimateArms(extendPlan(decided, forecast.max), options);
  const getModelTotals = ({ models }: Estimate, name: string): Totals =>
    models.find(({ model }) => model === name) ?? sumTotals([]);
  const models = max.models.map(({ model, ...totals }) => ({
    model,
    ...combineBounds(getModelTotals(low, model), getModelTotals(likely, model), totals),
  }));
  return { ...combineBounds(low, likely, max), models };
}

function addRevision(manifest: Manifest, study: unknown): Manifest {
  const { revisions } = manifest;
  return { ...manifest, revisions: [...revisions, { ...revisions.at(-1)!, study }] };
}

/** Takes each figure from the number of rounds that it stands for. */
function combineBounds(low: Totals, likely: Totals, max: Totals): Totals {
  return {
    answers: likely.answers,
    ...(likely.judgeAnswers && { judgeAnswers: likely.judgeAnswers }),
    answerRange: { low: low.answers, high: max.answers },
    calls: { ...max.calls, low: low.calls.low },
    inputTokens: { ...max.inputTokens, low: low.inputTokens.low },
    outputTokens: { ...max.outputTokens, low: low.outputTokens.low },
    cost: max.cost && { ...max.cost, low: low.cost?.low ?? 0 },
    likelyCost: max.cost && likely.likelyCost,
    costCeiling: max.costCeiling,
  };
}

async function estimateArms(plan: Plan, options: EstimateOptions): Promise<Estimate> {
  const armsById = new Map(plan.arms.map(({ arm }) => [arm.id, arm]));
  const { access = {}, run, maxCost, maxRenderedPrompts = MAX_RENDERED_PROMPTS } = options;
  const left =
    maxCost === undefined ? undefined : Math.max(0, maxCost - (run ? sumSpending(run).cost : 0));
  const promptCount = sumSimple(plan.arms.map(countPrompts));
  const applyCap = (totals: Totals): Totals =>
    left === undefined || !totals.cost
      ? totals
      : { ...totals, costCeiling: Math.min(totals.costCeiling ?? left, left) };
  const varying = plan.arms.filter(({ variesByTrial }) => variesByTrial).length;
  const trialsSampled = Math.max(20, Math.floor(TRIALS_SAMPLED / varying));
  const models = await Promise.all(
    [...Map.groupBy(plan.arms, ({ arm }) => arm.model)].map(async ([model, arms]) => {
      const pricing = await findPricing(model, access);
      const totals = arms.map((planned) => {
        const answers = run?.arms.find(({ arm }) => arm.id === planned.arm.id);
        const totals = estimateArm(planned, armsById, answers, pricing, trialsSampled, options);
        if (totals.costCeiling === null && pricing && promptCount <= maxRenderedPrompts) {
          // A changed study may need the slots that were skipped.
          const slotCount = totals.answers + (answers?.skippedCount ?? 0);
          totals.costCeiling = getCostCeiling(planned, armsById, slotCount, pricing, options);
        }
        return totals;
      });
      return { model, ...applyCap(sumTotals(totals)) };
    }),
  );
  return { ...applyCap(sumTotals(models)), models };
}

function estimateArm(
  planned: PlannedArm,
  armsById: Map<string, Arm>,
  before: ArmAnswers | undefined,
  pricing: Pricing | undefined,
  trialsSampled: number,
  { access = {}, separateCalls, batch }: EstimateOptions,
): Totals {
  const { arm, dependency } = planned;
  const done = before ? countSlots(before, Math.min(arm.trials, before.arm.trials)).done : 0;
  const answers = arm.trials * arm.parts - done;
  if (answers === 0) return sumTotals([]);
  const openTrials = Math.ceil(answers / arm.parts);
  const distinct = Math.min(countDistinctPrompts(planned, trialsSampled), openTrials);
  const grouped = arm.parts * distinct * Math.ceil(openTrials / distinct / MAX_REPLIES_PER_CALL);
  const builtIn = isBuiltIn(arm.model, access);
  const needed = Math.ceil(answers * (dependency?.likelyShare ?? 1));
  const replies = { low: needed, likely: needed, high: answers };
  const fewest = separateCalls || dependency ? needed : Math.min(grouped, answers);
  const provider = access.baseUrl === undefined ? findProvider(arm.model)?.id : undefined;
  const refusesN =
    provider === 'openai'
      ? isReasoningDefault(arm.model)
      : PROVIDERS_WITHOUT_N.includes(provider ?? '');
  const calls = {
    low: fewest,
    likely: refusesN ? needed : fewest,
    high: builtIn && !dependency ? fewest : answers,
  };

  // A history grows with the part, so its samples are taken from the middle of each interval.
  const offset = dependency ? 0.5 : 0;
  const samples = Array.from({ length: PROMPTS_SAMPLED }, (_, index) => index)
    .filter((index) => planned.variesByTrial || index < arm.parts)
    .map((index, _, { length }) => {
      const trial = Math.floor((index * arm.trials) / length);
      const part = Math.floor(((index + offset) * arm.parts) / length);
      const { messages, asks } = planned.prompt(trial, part);
      const inputs = listInputArms(planned, armsById, trial, part).map((input) =>
        guessTextTokens(input, Math.ceil(input.questions.length / input.parts)),
      );
      return { asks, tokens: estimatePromptTokens(messages), inputs };
    });
  const getInputTokens = (end: keyof Guess): number =>
    (sumSimple(
      samples.map(({ tokens, inputs }) => tokens + sumSimple(inputs.map((input) => input[end]))),
    ) /
      samples.length) *
    TOKENIZER_SPREAD[end];
  const reply = guessReplyTokens(arm, samples[0]!.asks.length);
  // The built-in model can write nothing but the answers.
  if (builtIn && arm.style !== 'text') reply.high = reply.low;
  const replyCount = sumSimple(Object.values(before?.outcomes ?? {}));
  if (before?.spent.outputTokens && replyCount > 0) {
    reply.likely = before.spent.outputTokens / replyCount;
    reply.high = Math.max(reply.high, reply.likely);
  }
  const over = (value: (end: keyof Range) => number): Range => ({
    low: value('low'),
    high: value('high'),
  });
  // Priced call by call, since some prices rise with the size of one call.
  const getCost = (end: keyof Guess): number =>
    calls[end] *
    (batch ? BATCH_DISCOUNT : 1) *
    pricing!({
      inputTokens: Math.round(getInputTokens(end)),
      outputTokens: Math.round((reply[end] * replies[end]) / (calls[end] || 1)),
    });
  return {
    answers,
    ...(arm.judgedArm !== undefined && { judgeAnswers: answers }),
    calls: over((end) => calls[end]),
    inputTokens: over((end) => Math.round(calls[end] * getInputTokens(end))),
    outputTokens: over((end) => replies[end] * reply[end]),
    cost: pricing ? over(getCost) : null,
    likelyCost: pricing ? getCost('likely') : null,
    costCeiling: pricing && getCost('high') === 0 ? 0 : null,
  };
}

/** Each slot takes every attempt and one discarded copy, with the longest prompt and `maxTokens`. */
function getCostCeiling(
  planned: PlannedArm,
  armsById: Map<string, Arm>,
  slotCount: number,
  pricing: Pricing,
  { batch }: EstimateOptions,
): number | null {
  const { parts, settings } = planned.arm;
  if (settings.maxTokens === undefined) return null;
  let bytes = 0;
  for (let index = 0; index < countPrompts(planned); index++) {
    const [trial, part] = [Math.floor(index / parts), index % parts];
    const inputTokens = listInputArms(planned, armsById, trial, part).map(
      (input) => input.settings.maxTokens ?? Infinity,
    );
    const { messages } = planned.prompt(trial, part);
    bytes = Math.max(
      bytes,
      getPromptBytes(messages) + MAX_BYTES_PER_TOKEN * sumSimple(inputTokens),
    );
  }
  if (bytes === Infinity) return null;
  const usage = {
    inputTokens: bytes + getSchemaBytes(settings) + TEMPLATE_TOKENS,
    outputTokens: settings.maxTokens,
  };
  return slotCount * (MAX_ATTEMPT_COUNT + 1) * pricing(usage, true) * (batch ? BATCH_DISCOUNT : 1);
}

/** The arm of each of a slot's inputs. */
function listInputArms(
  { dependency }: PlannedArm,
  armsById: Map<string, Arm>,
  trial: number,
  part: number,
): Arm[] {
  return dependency?.listInputs(trial, part).map(({ arm }) => armsById.get(arm)!) ?? [];
}

function countPrompts({ arm, variesByTrial, dependency }: PlannedArm): number {
  return arm.parts * (variesByTrial || dependency ? arm.trials : 1);
}

/** Among an arm's trials, for one part. */
function countDistinctPrompts(planned: PlannedArm, mostSampled: number): number {
  if (!planned.variesByTrial) return 1;
  const { trials } = planned.arm;
  const sampled = Math.min(trials, mostSampled);
  const ids = Array.from({ length: sampled }, (_, trial) =>
    hashPrompt(planned.prompt(trial, 0).messages),
  );
  const groups = [...Map.groupBy(ids, (id) => id).values()];
  // Good and Turing: the share seen just once is the chance that the next trial is new.
  const seenOnce = groups.filter(({ length }) => length === 1).length;
  return groups.length + Math.round(((trials - sampled) * seenOnce) / sampled);
}

function sumTotals(all: Totals[]): Totals {
  const sumRanges = (ranges: Range[]): Range => ({
    low: sumSimple(ranges.map(({ low }) => low)),
    high: sumSimple(ranges.map(({ high }) => high)),
  });
  const sumKnown = (values: (number | null)[]): number | null =>
    values.every((value) => value !== null) ? sumSimple(values) : null;
  const costs = all.map(({ cost }) => cost);
  const judgeAnswers = sumSimple(all.map((totals) => totals.judgeAnswers ?? 0));
  return {
    answers: sumSimple(all.map(({ answers }) => answers)),
    ...(judgeAnswers > 0 && { judgeAnswers }),
    calls: sumRanges(all.map(({ calls }) => calls)),
    inputTokens: sumRanges(all.map(({ inputTokens }) => inputTokens)),
    outputTokens: sumRanges(all.map(({ outputTokens }) => outputTokens)),
    cost: costs.every((cost) => cost !== null) ? sumRanges(costs) : null,
    likelyCost: sumKnown(all.map(({ likelyCost }) => likelyCost)),
    costCeiling: sumKnown(all.map(({ costCeiling }) => costCeiling)),
  };
}
