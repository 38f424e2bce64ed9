import { createHash } from 'node:crypto';
import { createSeededRandom } from '../../../src/stats/random.ts';

export const question = (...markers) => ({
  text: 'How often?',
  options: markers.map((marker) => ({ marker, label: marker })),
});

export const seeds = (count) => Array.from({ length: count }, (_, trial) => `trial ${trial}`);

export const request = (questions, fields = {}) => ({
  messages: [{ role: 'user', content: 'Answer.' }],
  format: { style: 'number', questions },
  settings: {},
  seeds: seeds(1),
  probabilities: false,
  ...fields,
});

const PROMPT = '>';
const toTokens = (text) => [...text].map((character) => character.codePointAt(0));
const toText = (tokens) => String.fromCodePoint(...tokens);

/** A model with one token for each character. `chance(reply, character)` says what comes next. */
export function createCharacterEngine(
  chance = (reply, character) => 0.01 + createSeededRandom(reply, character)() / 10,
) {
  const evaluated = [];
  const getProbabilities = async (tokens, candidates) => {
    const reply = toText(tokens).slice(PROMPT.length);
    evaluated.push(reply);
    return candidates.map((token) => chance(reply, toText([token])));
  };
  return {
    evaluated,
    contextLimit: 10_000,
    createEncoder: () => (reply) => toTokens(PROMPT + reply),
    decode: toText,
    getProbabilities,
    countCachedTokens: () => 0,
    sampleToken: async (prompt, generated, { seed }) =>
      generated.length === 5 ? null : 97 + (seed % 26),
  };
}

/** A made-up model as its publisher would ship it. Each matrix's values are their row's number. */
export function createPublishedModel() {
  const shapes = {
    'model.embed_tokens.weight': [3, 8],
    'model.layers.0.input_layernorm.weight': [3],
    'model.layers.0.self_attn.q_proj.weight': [8, 8],
    'model.layers.0.self_attn.k_proj.weight': [4, 8],
    'model.layers.0.self_attn.v_proj.weight': [4, 8],
    'model.layers.11.mlp.down_proj.weight': [2, 3],
    'model.norm.weight': [8],
  };
  const header = { __metadata__: { format: 'pt' } };
  const values = [];
  for (const [name, shape] of Object.entries(shapes)) {
    const [rows, columns = 1] = shape;
    const start = values.length;
    for (let at = 0; at < rows * columns; at++) values.push(Math.floor(at / columns));
    header[name] = { dtype: 'BF16', shape, data_offsets: [2 * start, 2 * values.length] };
  }
  const upperHalves = new Uint16Array(Float32Array.from(values).buffer).filter((_, at) => at % 2);
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);

  const files = {
    'config.json': JSON.stringify({
      max_position_embeddings: 64,
      hidden_size: 8,
      intermediate_size: 3,
      num_hidden_layers: 12,
      num_attention_heads: 2,
      num_key_value_heads: 1,
      rms_norm_eps: 1e-5,
      rope_theta: 1000,
      vocab_size: 3,
      bos_token_id: 0,
      eos_token_id: 0,
    }),
    'tokenizer_config.json': JSON.stringify({ chat_template: '{{ messages[0].content }}' }),
    'tokenizer.json': JSON.stringify({
      added_tokens: [{ id: 0, special: true }],
      model: { vocab: { Ġa: 1, 7: 2, '<end>': 0 }, merges: ['Ġ a'] },
    }),
    'model.safetensors': Buffer.concat([length, json, Buffer.from(upperHalves.buffer)]),
  };
  const entry = {
    name: 'tiny',
    licence: 'MIT',
    repository: 'maker/tiny',
    revision: 'abcdef0123456789',
    preTokenizer: 'smollm',
    files: Object.entries(files).map(([name, content]) => ({
      name,
      bytes: Buffer.byteLength(content),
      sha256: createHash('sha256').update(content).digest('hex'),
    })),
  };
  return { entry, files };
}
