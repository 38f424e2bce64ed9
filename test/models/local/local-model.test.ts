import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openLocalModel } from '../../../src/models/local/local-model.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';

test('an unknown name lists the built-in models', async () => {
  await expect(openLocalModel('smolm')).rejects.toMatchObject({
    cause: 'unknown-model',
    message: expect.stringContaining('local/smollm2-135m'),
  });
});

test.each([
  ['missing.gguf', /no such file/],
  ['page.GGUF', /page\.GGUF cannot be loaded/],
])('%s is refused when it is opened', async (name, message) => {
  vi.stubEnv('PERSONA_CACHE_DIR', createTempDirectory());
  const directory = createTempDirectory({
    'page.GGUF': '<html>Sign in to download this model.</html>',
  });
  await expect(openLocalModel(join(directory, name))).rejects.toMatchObject({
    cause: 'load-failed',
    message: expect.stringMatching(message),
  });
});
