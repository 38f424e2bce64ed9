import type { FileHandle } from 'node:fs/promises';
import { GGMLQuantizationType } from '@huggingface/gguf';
import { Float16Array } from '@petamoriken/float16';
import type { GgufTensor } from './gguf.ts';

export interface StoredTensor {
  name: string;
  shape: number[];
  /** The bits of `count` bfloat16 values from index `start`, in row-major order. */
  read(start: number, count: number): Promise<Uint16Array>;
}

interface HeaderEntry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const LENGTH_BYTES = 8;
const CHUNK_VALUES = 2 ** 20;

/** https://huggingface.co/docs/safetensors: a length, a JSON header, then the data. */
export async function listTensors(file: FileHandle): Promise<StoredTensor[]> {
  const read = async (start: number, bytes: number): Promise<Buffer> =>
    (await file.read(Buffer.alloc(bytes), 0, bytes, start)).buffer;

  const headerBytes = Number((await read(0, LENGTH_BYTES)).readBigUInt64LE());
  const header = (await read(LENGTH_BYTES, headerBytes)).toString();
  return Object.entries(JSON.parse(header) as Record<string, HeaderEntry>)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, { dtype, shape, data_offsets }]) => {
      if (dtype !== 'BF16') throw new Error(`${name} is ${dtype}, and only BF16 can be repacked.`);
      const position = LENGTH_BYTES + headerBytes + data_offsets[0];
      return {
        name,
        shape,
        read: async (start: number, count: number) =>
          new Uint16Array((await read(position + 2 * start, 2 * count)).buffer),
      };
    });
}

export interface Heads {
  query: number;
  keyValue: number;
}

/** Transformers' names for a Llama model's parts, and llama.cpp's. */
const PART_NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  post_attention_layernorm: 'ffn_norm',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

const ALL_BFLOAT16_VALUES = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
const FLOAT16_BITS = new Uint16Array(new Float16Array(toFloat32(ALL_BFLOAT16_VALUES)).buffer);

export function convertTensor(tensor: StoredTensor, heads: Heads): GgufTensor {
  const { shape } = tensor;
  const [, layer, part = ''] = /(?:layers\.(\d+)\..*?)?(\w+)\.weight$/.exec(tensor.name) ?? [];
  if (!PART_NAMES[part]) throw new Error(`${tensor.name} is not part of a Llama model.`);
  const name = `${layer ? `blk.${layer}.` : ''}${PART_NAMES[part]}.weight`;
  const count = shape.reduce((product, size) => product * size);

  // llama.cpp takes the norms' weights only as float32.
  const isNorm = shape.length === 1;
  const headCount = { q_proj: heads.query, k_proj: heads.keyValue }[part];
  // Rows are permuted within a head, so a chunk of these tensors is one head.
  const chunkSize = headCount ? count / headCount : CHUNK_VALUES;
  async function* readChunks(): AsyncGenerator<NodeJS.ArrayBufferView> {
    for (let start = 0; start < count; start += chunkSize) {
      const values = await tensor.read(start, Math.min(chunkSize, count - start));
      if (isNorm) yield toFloat32(values);
      else yield toFloat16(headCount ? pairRotatedRows(values, shape[1]!) : values);
    }
  }
  const { F16, F32 } = GGMLQuantizationType;
  return { name, shape, type: isNorm ? F32 : F16, bytes: (isNorm ? 4 : 2) * count, readChunks };
}

/** A bfloat16 is the upper half of a float32. */
function toFloat32(bfloat16: Uint16Array): Float32Array {
  return new Float32Array(Uint32Array.from(bfloat16, (bits) => bits << 16).buffer);
}

/** Converts in place. */
function toFloat16(values: Uint16Array): Uint16Array {
  for (let index = 0; index < values.length; index++) values[index] = FLOAT16_BITS[values[index]!]!;
  return values;
}

/**
 * Rotary embeddings rotate a head's rows in pairs. Transformers pairs each row of the first half
 * with one of the second half, and llama.cpp pairs adjacent rows.
 */
function pairRotatedRows(head: Uint16Array, columnCount: number): Uint16Array {
  const rowCount = head.length / columnCount;
  const result = new Uint16Array(head.length);
  for (let row = 0; row < rowCount; row++) {
    const source = Math.floor(row / 2) + (row % 2) * (rowCount / 2);
    result.set(head.subarray(source * columnCount, (source + 1) * columnCount), row * columnCount);
  }
  return result;
}
