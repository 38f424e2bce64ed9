import { defineConfig } from 'vitest/config';
import { failOnSkip } from './test/support/fail-on-skip.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    // These need VS Code or a real model, and have commands of their own.
    exclude: ['test/editor/**', 'test/real/**'],
    reporters: ['default', failOnSkip],
    testTimeout: 60_000,
  },
});
