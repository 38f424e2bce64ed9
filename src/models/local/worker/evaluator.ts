import { availableParallelism, cpus } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type {
  ControlledEvaluateIndexOutput,
  ControlledEvaluateInputItem,
  LlamaContextSequence,
  LlamaGrammarEvaluationState,
  LlamaModel,
  Token,
} from 'node-llama-cpp';
import { MAX_STEP_TOKENS, SequencePool } from './sequence-pool.ts';

type OutputOptions = Extract<ControlledEvaluateInputItem, unknown[]>[1]['generateNext'];
type NextToken = ControlledEvaluateIndexOutput['next'];

/** A small model has too little work for many threads, and a container may allow only a few. */
const WEIGHT_BYTES_PER_THREAD = 70_000_000;
/** The cheapest output that can be asked for. */
const UNUSED_OUTPUT = { generateNext: { token: true } };

export interface Evaluation {
  tokens: number[];
  output: OutputOptions;
  /** Constrains the token that is sampled, which is then the only output. */
  grammarState?: LlamaGrammarEvaluationState;
  /**
   * llama.cpp rounds the arithmetic of a lone token, or a lone output, differently from a batch's.
   * With `exact` neither goes alone, so the result does not depend on what else was evaluated.
   */
  exact: boolean;
  signal: AbortSignal;
}

interface PendingEvaluation extends Evaluation {
  resolve(next: NextToken): void;
  reject(error: unknown): void;
}

/**
 * Runs the model on tokens, skipping the prefix that is in the KV cache. Concurrent evaluations
 * share one forward pass.
 */
export class Evaluator {
  readonly sequences: SequencePool;
  private readonly pending = new Set<PendingEvaluation>();
  private isBusy = false;
  private readonly model: LlamaModel;
  private readonly getFreeCoreCount: () => number;

  constructor(model: LlamaModel, getFreeCoreCount: () => number) {
    this.model = model;
    this.getFreeCoreCount = getFreeCoreCount;
    const maxUsefulThreads = Math.ceil(model.size / WEIGHT_BYTES_PER_THREAD);
    const threads = Math.min(maxUsefulThreads, model.llama.cpuMathCores, availableParallelism());
    this.sequences = new SequencePool(model, threads);
  }

  evaluate(evaluation: Evaluation): Promise<NextToken> {
    return new Promise((resolve, reject) => {
      this.pending.add({ ...evaluation, resolve, reject });
      if (!this.isBusy) void this.processQueue();
    });
  }

  private async processQueue(): Promise<void> {
    this.isBusy = true;
    for (;;) {
      // Lets the callers of the previous batch enqueue their next evaluations.
      await setImmediate();
      for (const evaluation of this.pending) {
        if (evaluation.signal.aborted) this.dequeue(evaluation).reject(evaluation.signal.reason);
      }
      if (this.pending.size === 0) break;
      await this.evaluateBatch([...this.pending]).catch((error: unknown) => {
        for (const evaluation of this.pending) this.dequeue(evaluation).reject(error);
      });
    }
    this.isBusy = false;
  }

  private async evaluateBatch(pending: PendingEvaluation[]): Promise<void> {
    const slots = await this.sequences.acquireSlots(pending.map(({ tokens }) => tokens));
    const steps = [];
    for (const { prompt, sequence } of slots) {
      const evaluation = pending[prompt]!;
      steps.push({ evaluation, sequence, input: await this.prepareLastStep(sequence, evaluation) });
    }
    // Steps of unequal length would be split, and could leave a token alone.
    for (const group of Map.groupBy(steps, ({ input }) => input.length).values()) {
      const results = group.map(({ evaluation, sequence, input }) =>
        evaluation.grammarState
          ? this.sampleWithGrammar(sequence, evaluation)
          : this.evaluateStep(sequence, input),
      );
      for (const [index, output] of (await Promise.all(results)).entries()) {
        this.dequeue(group[index]!.evaluation).resolve(output!.next);
      }
    }
  }

  /** Evaluates all tokens before the last step, and returns that step's input. */
  private async prepareLastStep(
    sequence: LlamaContextSequence,
    { tokens, output, exact }: Evaluation,
  ): Promise<ControlledEvaluateInputItem[]> {
    await sequence.adaptStateToTokens(tokens.slice(0, exact ? -2 : -1) as Token[], false);
    const rest = tokens.slice(sequence.nextTokenIndex) as Token[];
    // Short steps let the thread count follow the load. At least 2 tokens remain for the last one.
    while (rest.length > MAX_STEP_TOKENS)
      await this.evaluateStep(sequence, rest.splice(0, MAX_STEP_TOKENS - 1));
    const outputs: ControlledEvaluateInputItem[] = [[rest.pop()!, { generateNext: output }]];
    if (exact) outputs.unshift([rest.pop()!, UNUSED_OUTPUT]);
    return [...rest, ...outputs];
  }

  private async evaluateStep(
    sequence: LlamaContextSequence,
    input: ControlledEvaluateInputItem[],
  ): Promise<ControlledEvaluateIndexOutput | undefined> {
    this.model.llama.maxThreads = this.getFreeCoreCount();
    return (await sequence.controlledEvaluate(input)).at(-1);
  }

  /** `controlledEvaluate` takes no grammar. */
  private async sampleWithGrammar(
    sequence: LlamaContextSequence,
    { tokens, output, grammarState }: Evaluation,
  ): Promise<ControlledEvaluateIndexOutput | undefined> {
    this.model.llama.maxThreads = this.getFreeCoreCount();
    const rest = tokens.slice(sequence.nextTokenIndex) as Token[];
    const options = { ...output?.options, grammarEvaluationState: grammarState };
    for await (const token of sequence.evaluate(rest, options)) return { next: { token } };
    return { next: { token: null } };
  }

  private dequeue(evaluation: PendingEvaluation): PendingEvaluation {
    this.pending.delete(evaluation);
    return evaluation;
  }
}

const WINDOW_MS = 250;

export interface CpuTimes {
  nowMs: number;
  /** Summed over cores: time that no other program used. */
  availableMs: number;
}

/**
 * Returns a getter of the core count that other processes left idle in the last window. llama.cpp's
 * threads spin at barriers, so oversubscription makes it many times slower.
 */
export function watchFreeCores(read: () => CpuTimes = readCpuTimes): () => number {
  let last = read();
  let free = 1;
  return () => {
    const times = read();
    const elapsed = times.nowMs - last.nowMs;
    if (elapsed < WINDOW_MS) return free;
    const cores = (times.availableMs - last.availableMs) / elapsed;
    last = times;
    // A core that is nearly free counts, or the system's own small jobs would cost a whole one.
    free = Math.max(1, Math.floor(cores + 0.2));
    return free;
  };
}

function readCpuTimes(): CpuTimes {
  const { user, system } = process.cpuUsage();
  const nowMs = performance.now();
  // Not the idle count, which lacks the time that a virtual machine's host takes from every core.
  const unused = cpus().reduce(
    (sum, { times }) => sum + nowMs - times.user - times.nice - times.sys - times.irq,
    0,
  );
  return { nowMs, availableMs: unused + (user + system) / 1000 };
}
