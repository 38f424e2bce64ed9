import { hash } from 'node:crypto';
import {
  getLlama,
  LlamaGrammarEvaluationState,
  LlamaLogLevel,
  TokenBias,
  type GbnfJsonObjectSchema,
  type LlamaGrammar,
  type LlamaModel,
  type Token,
} from 'node-llama-cpp';
import QuickLRU from 'quick-lru';
import { getErrorMessage } from '../../../input/problem.ts';
import { ModelError } from '../../errors.ts';
import type { Settings } from '../../model.ts';
import { toNamedSchema } from '../../response-format.ts';
import { createChatEncoder, type Vocabulary } from './chat-format.ts';
import type { Engine } from './engine.ts';
import { Evaluator, watchFreeCores } from './evaluator.ts';
import { toGrammarSchema } from './json-grammar.ts';

const RAW_SAMPLING = { temperature: 1, topK: 0, topP: 1, minP: 0 };
const MAX_CACHED_PREFIXES = 50_000;
/** Added to a logit, it outweighs all others. */
const FORCING_BIAS = 100;

export async function loadEngine(modelPath: string): Promise<Engine> {
  const llama = await getLlama({
    gpu: process.platform === 'darwin' && process.arch === 'arm64' ? 'metal' : false,
    build: 'never',
    skipDownload: true,
    logLevel: LlamaLogLevel.error,
  }).catch(throwRuntimeError);

  // Watched while the model loads, so that the first prompt already has its threads.
  const getFreeCoreCount = watchFreeCores();
  try {
    const model = await llama.loadModel({ modelPath });
    return createEngine(model, new Evaluator(model, getFreeCoreCount));
  } catch (error) {
    throw new ModelError(
      'load-failed',
      `${modelPath} cannot be loaded: ${getErrorMessage(error)}. It has to be the whole GGUF file of an ` +
        'instruct model. If it is damaged, delete it and download it again.',
    );
  }
}

function createEngine(model: LlamaModel, evaluator: Evaluator): Engine {
  const cache = new QuickLRU<string, number[]>({ maxSize: MAX_CACHED_PREFIXES });

  async function getProbabilities(
    tokens: number[],
    candidates: number[],
    signal: AbortSignal,
  ): Promise<number[]> {
    const key = hash('sha256', JSON.stringify([tokens, candidates]), 'base64');
    const cached = cache.get(key);
    if (cached) return cached;
    // Only these logits and the softmax denominator are copied out of llama.cpp. The denominator is
    // relative to the top logit, which `includeMax` fails to return in node-llama-cpp 3.22.
    const filter = { tokens: candidates as Token[], includeTop: 1 };
    const output = { logits: { filter }, totalLogitWeight: true, options: RAW_SAMPLING };
    const next = await evaluator.evaluate({ tokens, output, exact: true, signal });
    const maxLogit = Math.max(...next.logits!.values());
    const probabilities = filter.tokens.map(
      (token) => Math.exp(next.logits!.get(token)! - maxLogit) / next.totalLogitWeight!,
    );
    if (probabilities.some(Number.isNaN)) throw new Error('it gave no probability for an answer.');
    cache.set(key, probabilities);
    return probabilities;
  }

  const createEncoder = createChatEncoder(getVocabulary(model));
  const quote = model.tokenize('"', false, 'trimLeadingSpace');
  const quoteBias = new TokenBias(model.tokenizer).set(quote, { logit: FORCING_BIAS });
  return {
    // node-llama-cpp evicts prompt tokens once the last position is used.
    contextLimit: model.trainContextSize - 1,
    createEncoder(messages) {
      if (messages.some(({ role }) => role === 'assistant')) evaluator.sequences.reserveSpare();
      return createEncoder(messages);
    },
    countCachedTokens: (tokens) => evaluator.sequences.countCachedTokens(tokens),
    async createGrammarState(responseFormat) {
      const grammar = await createGrammar(model, responseFormat);
      return new LlamaGrammarEvaluationState({ model, grammar });
    },
    decode: (tokens) => model.detokenize(tokens as Token[]),
    getProbabilities,
    async sampleToken(prompt, generated, { grammar, closesString, ...sampling }, signal) {
      const tokens = [...prompt, ...generated];
      const tokenBias = closesString ? quoteBias : undefined;
      const output = { token: true, options: { ...RAW_SAMPLING, ...sampling, tokenBias } };
      const grammarState = grammar as LlamaGrammarEvaluationState | undefined;
      // Later tokens always go one at a time, so only the first could be evaluated in two ways.
      const exact = generated.length === 0;
      const { token } = await evaluator.evaluate({ tokens, output, grammarState, exact, signal });
      return token == null || model.isEogToken(token) ? null : token;
    },
  };
}

async function createGrammar(
  { llama }: LlamaModel,
  responseFormat: NonNullable<Settings['responseFormat']>,
): Promise<LlamaGrammar> {
  if (responseFormat === 'json') return llama.getGrammarFor('json');
  const schema = toGrammarSchema(toNamedSchema(responseFormat).schema) as GbnfJsonObjectSchema;
  return llama.createGrammarForJsonSchema(schema).catch((error: unknown) => {
    const message = `The built-in model cannot follow the schema in responseFormat: ${getErrorMessage(error)}.`;
    throw new ModelError('bad-setting', message);
  });
}

function getVocabulary(model: LlamaModel): Vocabulary {
  const { chat_template: chatTemplate, ggml } = model.fileInfo.metadata.tokenizer;
  if (!chatTemplate) throw new Error('it has no chat template');
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
  const isReserved = (text: string, token: number): boolean => {
    const { control, userDefined, unknown } = model.getTokenAttributes(token as Token);
    // Some vocabularies also list runs of spaces and line ends as user-defined.
    return control || unknown || (userDefined && /[^\s▁]./u.test(text));
  };
  return {
    chatTemplate,
    bosText: bosString ?? '',
    eosText: eosString ?? '',
    firstToken: shouldPrependBosToken && bos !== null ? bos : undefined,
    reserved: ggml.tokens.filter(isReserved),
    tokenize: (text) => model.tokenize(text, true),
  };
}

function throwRuntimeError(error: unknown): never {
  const repair =
    process.platform === 'win32'
      ? 'Install the Microsoft Visual C++ Redistributable, which node-llama-cpp needs'
      : 'Reinstall Persona Lab here';
  throw new ModelError(
    'load-failed',
    `The built-in model cannot run on this computer (${process.platform} ${process.arch}): ` +
      `${getErrorMessage(error)}. ${repair}, or use a server such as Ollama.`,
  );
}
