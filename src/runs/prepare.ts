import { createHash } from 'node:crypto';
import { InputError } from '../input/problem.ts';
import type { ModelAccess } from '../models/access.ts';
import { resolveEndpoint, isBuiltIn, resolveApiKey, takesBatches } from '../models/endpoint.ts';
import { FREE, findPricing } from '../models/prices.ts';
import { Budget, ModelBudget } from './budget.ts';
import { BUILT_IN_SERVER } from './copies.ts';
import { estimatePlan } from './estimate.ts';
import { isRunDirectory } from './directory.ts';
import type { Job, ModelInfo } from './job.ts';
import { readPendingBatches } from './pending-batches.ts';
import type { Plan } from './plan.ts';
import { sumSpending } from './progress.ts';
import type { RunState } from './run-state.ts';

/** Narrow calls repeat their prompts, so a small overestimate would make a sufficient cap too low. */
const NEAR_CAP_MARGIN = 1.25;

interface PrepareOptions {
  plan: Plan;
  directory: string;
  access?: ModelAccess;
  maxCost?: number;
  batch?: boolean;
  separateCalls?: boolean;
}

/** Finds what would stop the run before it has a directory. Returns each model's price and server. */
export async function checkModels(options: PrepareOptions): Promise<Map<string, ModelInfo>> {
  const { plan, directory, access = {}, maxCost, batch } = options;
  const models = new Map<string, ModelInfo>();
  for (const model of new Set(plan.arms.map(({ arm }) => arm.model))) {
    const endpoint = isBuiltIn(model, access) ? undefined : resolveEndpoint(model, access);
    if (batch && endpoint?.provider.hosted && !takesBatches(model, access)) {
      throw new InputError(`Only OpenAI's Batch API is supported, so "${model}" must be run live.`);
    }
    // A run that is being resumed may need nothing more from this model.
    if (endpoint && !isRunDirectory(directory)) await resolveApiKey(endpoint, access);
    const pricing = await findPricing(model, access);
    if (maxCost !== undefined && !pricing) {
      const message = `The price of "${model}" is not known, so its cost cannot be capped. Give it with --price or the personaLab.prices setting, or run without a cost limit.`;
      throw new InputError(message);
    }
    models.set(model, { pricing, server: endpoint ? hashUrl(endpoint.baseUrl) : BUILT_IN_SERVER });
  }
  return models;
}

/** Gives the jobs that cost money one budget: `maxCost`, less what the run may have been billed. */
export async function createBudgets(
  jobs: Job[],
  state: RunState,
  maxCost: number,
  { plan, access, batch, separateCalls }: PrepareOptions,
): Promise<void> {
  const { run } = state;
  await updateUnsettledCost(jobs, state);
  const budget = new Budget(maxCost - sumSpending(run).cost);
  const estimate = await estimatePlan(plan, { access, batch, separateCalls, run });
  // Live calls soon show their real cost, and the scheduler then decides again.
  const isNearCap =
    (batch ? estimate.likelyCost! : estimate.cost!.low / NEAR_CAP_MARGIN) > budget.unspent;
  for (const job of jobs.filter(({ pricing }) => pricing !== FREE)) {
    const history = state.getUsageHistory(job.model);
    // OpenAI documents this, and a first batch could not learn it in time.
    if (job.server === hashUrl('https://api.openai.com/v1')) history.billsPromptOnce ??= true;
    job.budget = new ModelBudget(budget, job.pricing!, history);
    job.isNearCap = isNearCap;
  }
}

/** Sets `Run.unsettledCost`. Calls that were made before a price was given count at that price. */
export async function updateUnsettledCost(jobs: Job[], state: RunState): Promise<void> {
  const { run } = state;
  let cost = state.reservedCost;
  for (const { reserved } of await readPendingBatches(run.directory)) cost += reserved;
  for (const { arm, spent, unpricedUsage } of run.arms) {
    const pricing = jobs.find(({ model }) => model === arm.model)?.pricing;
    if (!pricing || spent.unpricedCalls === 0) continue;
    // Priced call by call, since some prices rise with the size of one call.
    const inputTokens = Math.ceil(unpricedUsage.inputTokens / spent.unpricedCalls);
    const outputTokens = Math.ceil(unpricedUsage.outputTokens / spent.unpricedCalls);
    cost += spent.unpricedCalls * pricing({ inputTokens, outputTokens });
  }
  run.unsettledCost = cost;
}

/** Runs are shared and published, so they do not name private hosts. */
function hashUrl(baseUrl: string): string {
  return createHash('sha256').update(baseUrl).digest().toString('hex', 0, 4);
}
