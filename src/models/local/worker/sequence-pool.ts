import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LlamaContextSequence, LlamaModel, Token } from 'node-llama-cpp';

const MIN_CONTEXT_SIZE = 512;
/** KV cache capacity: the latest prompts of several arms, or several branches of one reply. */
const CACHE_TOKENS = 8192;
/** Throughput barely improves with more sequences in a batch. */
const MAX_SEQUENCES = 8;
/** The most tokens of one sequence in a batch. A batch holds this many of every sequence. */
export const MAX_STEP_TOKENS = 64;

export interface SequenceSlot {
  /** Its index among the prompts. */
  prompt: number;
  sequence: LlamaContextSequence;
}

/** The KV cache: several sequences of evaluated tokens, reused as prefixes of new prompts. */
export class SequencePool {
  private sequencesById: LlamaContextSequence[] = [];
  /** Least recently used first. */
  private readonly sequencesByUse = new Set<LlamaContextSequence>();
  private minSequenceCount = 1;
  private readonly model: LlamaModel;
  private readonly threads: number;

  constructor(model: LlamaModel, threads: number) {
    this.model = model;
    this.threads = threads;
  }

  /** Keeps two sequences however long they get, so that a partner's history does not evict the persona's. */
  reserveSpare(): void {
    this.minSequenceCount = 2;
  }

  countCachedTokens(tokens: number[]): number {
    if (this.needsResize(tokens.length)) return 0;
    const cached = this.compareSequences(tokens);
    return cached[selectSequence(cached)]!.shared;
  }

  /**
   * Assigns a sequence to as many `prompts` as fit, each with its longest cached prefix. Slots are
   * ordered by sequence id, since llama.cpp batches only consecutive ids.
   */
  async acquireSlots(prompts: number[][]): Promise<SequenceSlot[]> {
    const maxLength = Math.max(...prompts.map(({ length }) => length));
    if (this.needsResize(maxLength)) await this.resizeContext(maxLength);
    const sequences = [...this.sequencesByUse];
    const cached = prompts.map((tokens) => this.compareSequences(tokens));
    const slots = new Map<LlamaContextSequence, SequenceSlot>();
    for (const { prompt, sequence: index, source } of assignPrompts(cached)) {
      const sequence = sequences[index]!;
      if (cached[prompt]![source]!.shared > cached[prompt]![index]!.shared) {
        await copySequence(sequences[source]!, sequence);
      }
      slots.set(sequence, { prompt, sequence });
      this.sequencesByUse.delete(sequence);
      this.sequencesByUse.add(sequence);
    }
    return this.sequencesById.flatMap((sequence) => slots.get(sequence) ?? []);
  }

  /** Least recently used first. */
  private compareSequences(tokens: number[]): CachedPrompt[] {
    return Array.from(this.sequencesByUse, (sequence) => ({
      length: sequence.nextTokenIndex,
      shared: sequence.compareContextTokens(tokens as Token[]).firstDifferentIndex,
    }));
  }

  private needsResize(tokenCount: number): boolean {
    const { length, 0: first } = this.sequencesById;
    return length < this.minSequenceCount || tokenCount >= first!.contextSize;
  }

  /** Memory grows with the prompts, since a model's full context can take many gigabytes. */
  private async resizeContext(tokens: number): Promise<void> {
    await this.sequencesById[0]?.context.dispose();
    this.sequencesById = [];
    this.sequencesByUse.clear();
    const contextSize = Math.max(MIN_CONTEXT_SIZE, 2 ** Math.ceil(Math.log2(tokens + 1)));
    // A context's thread count is capped by `maxThreads` at its creation.
    this.model.llama.maxThreads = this.threads;
    const context = await this.model.createContext({
      contextSize: Math.min(contextSize, this.model.trainContextSize),
      sequences: Math.max(
        this.minSequenceCount,
        Math.min(MAX_SEQUENCES, Math.ceil(CACHE_TOKENS / contextSize)),
      ),
      // A smaller batch would split a step, which can leave a lone token: see `Evaluation.exact`.
      batchSize: MAX_SEQUENCES * MAX_STEP_TOKENS,
      threads: this.threads,
      // With it, a token's probabilities depend on which tokens were evaluated beside it.
      flashAttention: false,
      // Lets a model with sliding-window attention rewind to an earlier branch.
      swaFullCache: true,
    });
    this.sequencesById = Array.from({ length: context.totalSequences }, () =>
      context.getSequence(),
    );
    for (const sequence of this.sequencesById) this.sequencesByUse.add(sequence);
  }
}

/** node-llama-cpp copies a sequence only by way of a file. */
async function copySequence(from: LlamaContextSequence, to: LlamaContextSequence): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), 'persona-'));
  try {
    const file = join(directory, 'sequence');
    await from.saveStateToFile(file);
    await to.loadStateFromFile(file, { acceptRisk: true });
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Fewer than this is usually just the chat template and a persona's first words. */
const MIN_REUSED_TOKENS = 32;
/** A shorter match is reused if it is this fraction of the cached sequence. */
const MIN_REUSED_FRACTION = 1 / 3;

export interface CachedPrompt {
  /** How many tokens the sequence holds. */
  length: number;
  /** How many of them the new prompt starts with. */
  shared: number;
}

/**
 * The index of the sequence to reuse for a new prompt; `cached` is least recently used first.
 * Reuse evicts the sequence's suffix, which another arm may need, so a short match is ignored.
 */
export function selectSequence(cached: CachedPrompt[]): number {
  const saved = cached.map(({ length, shared }) =>
    shared >= Math.min(MIN_REUSED_TOKENS, MIN_REUSED_FRACTION * length) ? shared : 0,
  );
  return saved.indexOf(Math.max(...saved));
}

/** One prompt of a round, the sequence that evaluates it, and the one that holds its start. */
export interface Assignment {
  prompt: number;
  sequence: number;
  source: number;
}

/**
 * Assigns at most one prompt to each sequence. `cached[prompt][sequence]` is their common prefix.
 * A sequence takes the prompt that erases least of it, so it still holds the start of those that
 * wait. Spare sequences take the prompts nearest the root, which have the most work below them.
 */
export function assignPrompts(cached: CachedPrompt[][]): Assignment[] {
  const pending = cached
    .map((bySequence, prompt) => {
      const source = selectSequence(bySequence);
      return { prompt, source, shared: bySequence[source]!.shared };
    })
    .sort((a, b) => a.shared - b.shared);
  const deepest = new Map(pending.map(({ source, prompt }) => [source, prompt]));
  const others = pending.filter(({ source, prompt }) => deepest.get(source) !== prompt);
  return cached[0]!.flatMap((_, sequence) => {
    const own = deepest.get(sequence);
    if (own !== undefined) return { prompt: own, sequence, source: sequence };
    const other = others.shift();
    return other ? { prompt: other.prompt, sequence, source: other.source } : [];
  });
}
