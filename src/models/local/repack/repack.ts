import { open, readFile } from 'node:fs/promises';
import { GGMLFileQuantizationType, GGUFValueType } from '@huggingface/gguf';
import type { LocalModelEntry } from '../catalog.ts';
import { writeGguf, type Metadata } from './gguf.ts';
import { convertTensor, listTensors } from './tensors.ts';

interface Config {
  max_position_embeddings: number;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  rms_norm_eps: number;
  rope_theta: number;
  vocab_size: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Tokenizer {
  added_tokens: { id: number; special: boolean }[];
  model: { vocab: Record<string, number>; merges: string[] };
}

const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
const NORMAL_TOKEN = 1;
const CONTROL_TOKEN = 3;

/** Writes a downloaded model as one GGUF file. `paths` maps each published name to its local path. */
export async function repackModel(
  entry: LocalModelEntry,
  paths: Record<string, string>,
  target: string,
  signal?: AbortSignal,
): Promise<void> {
  const readJson = async <T>(name: string): Promise<T> =>
    JSON.parse(await readFile(paths[name]!, 'utf8')) as T;
  const config = await readJson<Config>('config.json');
  const { chat_template } = await readJson<{ chat_template: string }>('tokenizer_config.json');
  const metadata: Metadata = {
    'general.architecture': { type: STRING, value: 'llama' },
    'general.name': { type: STRING, value: entry.repository },
    'general.license': { type: STRING, value: entry.licence },
    'general.file_type': { type: UINT32, value: GGMLFileQuantizationType.F16 },
    ...getArchitectureMetadata(config),
    ...getVocabularyMetadata(await readJson<Tokenizer>('tokenizer.json'), config),
    'tokenizer.ggml.pre': { type: STRING, value: entry.preTokenizer },
    'tokenizer.chat_template': { type: STRING, value: chat_template },
  };

  const heads = { query: config.num_attention_heads, keyValue: config.num_key_value_heads };
  const weights = await open(paths['model.safetensors']!);
  try {
    const tensors = (await listTensors(weights)).map((tensor) => convertTensor(tensor, heads));
    await writeGguf(target, metadata, tensors, signal);
  } finally {
    await weights.close();
  }
}

function getArchitectureMetadata(config: Config): Metadata {
  const headSize = config.hidden_size / config.num_attention_heads;
  return {
    'llama.vocab_size': { type: UINT32, value: config.vocab_size },
    'llama.context_length': { type: UINT32, value: config.max_position_embeddings },
    'llama.embedding_length': { type: UINT32, value: config.hidden_size },
    'llama.feed_forward_length': { type: UINT32, value: config.intermediate_size },
    'llama.block_count': { type: UINT32, value: config.num_hidden_layers },
    'llama.attention.head_count': { type: UINT32, value: config.num_attention_heads },
    'llama.attention.head_count_kv': { type: UINT32, value: config.num_key_value_heads },
    'llama.attention.layer_norm_rms_epsilon': { type: FLOAT32, value: config.rms_norm_eps },
    'llama.rope.dimension_count': { type: UINT32, value: headSize },
    'llama.rope.freq_base': { type: FLOAT32, value: config.rope_theta },
  };
}

function getVocabularyMetadata({ added_tokens, model }: Tokenizer, config: Config): Metadata {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const types = tokens.map(() => NORMAL_TOKEN);
  for (const { id, special } of added_tokens) if (special) types[id] = CONTROL_TOKEN;
  return {
    'tokenizer.ggml.model': { type: STRING, value: 'gpt2' },
    'tokenizer.ggml.tokens': { type: ARRAY, subType: STRING, value: tokens },
    'tokenizer.ggml.token_type': { type: ARRAY, subType: INT32, value: types },
    'tokenizer.ggml.merges': { type: ARRAY, subType: STRING, value: model.merges },
    'tokenizer.ggml.bos_token_id': { type: UINT32, value: config.bos_token_id },
    'tokenizer.ggml.eos_token_id': { type: UINT32, value: config.eos_token_id },
    'tokenizer.ggml.add_bos_token': { type: BOOL, value: false },
  };
}
