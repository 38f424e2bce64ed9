import { writeFile } from 'node:fs/promises';
import {
  GGUFValueType,
  serializeGgufMetadata,
  type GGMLQuantizationType,
  type GGUFTypedMetadata,
  type MetadataValue,
} from '@huggingface/gguf';

export type Metadata = Record<
  string,
  { type: GGUFValueType; subType?: GGUFValueType; value: MetadataValue }
>;

export interface GgufTensor {
  name: string;
  /** Outermost dimension first, as in PyTorch. */
  shape: number[];
  type: GGMLQuantizationType;
  bytes: number;
  readChunks(): AsyncIterable<NodeJS.ArrayBufferView>;
}

const ALIGNMENT = 32;

/** Holds one chunk in memory at a time. The format: ggml-org/ggml, docs/gguf.md. */
export async function writeGguf(
  path: string,
  metadata: Metadata,
  tensors: GgufTensor[],
  signal?: AbortSignal,
): Promise<void> {
  async function* generateChunks(): AsyncGenerator<NodeJS.ArrayBufferView> {
    const head = encodeHeader(metadata, tensors);
    yield* [head, createPadding(head.length)];
    for (const tensor of tensors) {
      yield* tensor.readChunks();
      yield createPadding(tensor.bytes);
    }
  }
  await writeFile(path, generateChunks(), { signal, flush: true });
}

function encodeHeader(metadata: Metadata, tensors: GgufTensor[]): Buffer {
  const fields = {
    version: { type: GGUFValueType.UINT32, value: 3 },
    tensor_count: { type: GGUFValueType.UINT64, value: BigInt(tensors.length) },
    ...metadata,
  } as GGUFTypedMetadata;
  // The library writes no tensor descriptions, and they must follow without padding.
  const parts = [serializeGgufMetadata(fields, { alignment: 1 })];
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    parts.push(encodeUint64(Buffer.byteLength(name)), Buffer.from(name));
    parts.push(encodeUint32(shape.length), ...shape.toReversed().map(encodeUint64));
    parts.push(encodeUint32(type), encodeUint64(offset));
    offset += bytes + createPadding(bytes).length;
  }
  return Buffer.concat(parts);
}

function createPadding(bytes: number): Uint8Array {
  return new Uint8Array((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

function encodeUint32(value: number): Uint8Array {
  return new Uint8Array(Uint32Array.of(value).buffer);
}

function encodeUint64(value: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
}
