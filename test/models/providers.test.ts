import { expect, test } from 'vitest';
import { isOllamaCloudModel } from '../../src/models/providers.ts';

test.each([
  ['ollama/gpt-oss:120b-cloud', true],
  ['ollama/glm-4.6:cloud', true],
  ['gpt-oss:20b:CLOUD', true],
  ['ollama/llama3.2:3b', false],
  ['ollama/word-cloud', false],
  ['ollama/cloud:7b', false],
])('%s is an Ollama cloud model: %s', (model, expected) => {
  expect(isOllamaCloudModel(model)).toBe(expected);
});
