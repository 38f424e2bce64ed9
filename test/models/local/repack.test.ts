import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { Float16Array } from '@petamoriken/float16';
import { expect, test } from 'vitest';
import { repackModel } from '../../../src/models/local/repack/repack.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createPublishedModel } from './support.ts';

async function createRepackedModel() {
  const { entry, files } = createPublishedModel();
  const directory = createTempDirectory(files);
  const path = join(directory, 'tiny.gguf');
  const paths = Object.keys(files).map((name) => [name, join(directory, name)]);
  await repackModel(entry, Object.fromEntries(paths), path);
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const { buffer } = new Uint8Array(readFileSync(path));
  const tensors = tensorInfos.map(({ name, shape, dtype, offset }) => {
    const Values = dtype === GGMLQuantizationType.F32 ? Float32Array : Float16Array;
    const count = Number(shape.reduce((product, size) => product * size));
    const values = [...new Values(buffer, Number(tensorDataOffset + offset), count)];
    const columns = shape.length === 1 ? 1 : Number(shape[0]);
    return [name, { shape, dtype, offset, rows: values.filter((_, at) => at % columns === 0) }];
  });
  return { metadata, tensors: Object.fromEntries(tensors) };
}

test('describes the architecture, the vocabulary in token order and the chat template', async () => {
  expect((await createRepackedModel()).metadata).toMatchObject({
    'general.architecture': 'llama',
    'llama.rope.dimension_count': 4,
    'llama.attention.head_count_kv': 1,
    'tokenizer.ggml.tokens': ['<end>', 'Ġa', '7'],
    'tokenizer.ggml.token_type': [3, 1, 1],
    'tokenizer.ggml.merges': ['Ġ a'],
    'tokenizer.chat_template': '{{ messages[0].content }}',
  });
});

test('renames and aligns tensors, and keeps their values', async () => {
  const { tensors } = await createRepackedModel();
  const { F16, F32 } = GGMLQuantizationType;
  expect(tensors).toMatchObject({
    'token_embd.weight': { shape: [8n, 3n], dtype: F16, rows: [0, 1, 2] },
    'blk.0.attn_norm.weight': { shape: [3n], dtype: F32, rows: [0, 1, 2] },
    'blk.0.attn_v.weight': { rows: [0, 1, 2, 3] },
    'blk.11.ffn_down.weight': { shape: [3n, 2n], rows: [0, 1] },
    'output_norm.weight': { dtype: F32, rows: [0, 1, 2, 3, 4, 5, 6, 7] },
  });
  for (const { offset } of Object.values(tensors)) expect(offset % 32n).toBe(0n);
});

test("pairs each head's query and key rows as llama.cpp rotates them", async () => {
  const { tensors } = await createRepackedModel();
  // numpy.arange(8).reshape(2, 2, 2).swapaxes(1, 2).ravel()
  expect(tensors['blk.0.attn_q.weight'].rows).toEqual([0, 2, 1, 3, 4, 6, 5, 7]);
  expect(tensors['blk.0.attn_k.weight'].rows).toEqual([0, 2, 1, 3]);
});
