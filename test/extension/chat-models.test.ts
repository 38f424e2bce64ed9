import { expect, it } from 'vitest';
import { isChatModel } from '../../src/extension/models/chat-models.ts';

it('keeps chat models, and drops speech, image and embedding models', () => {
  const chat = ['openai/gpt-6-luna', 'ollama/llama3.2-vision:11b', 'vllm/image-lab/tutor-7b'];
  const others = [
    'tts-1-hd',
    'whisper-1',
    'dall-e-3',
    'gpt-image-1',
    'nomic-embed-text:latest',
    'omni-moderation-latest',
  ];
  expect([...chat, ...others.map((name) => `openai/${name}`)].filter(isChatModel)).toEqual(chat);
});
