import { defineConfig } from 'vitest/config';
import { failOnSkip } from '../support/fail-on-skip.ts';

export default defineConfig({
  test: {
    include: ['test/editor/**/*.test.ts'],
    // One worker that outlives each file, so that all share one VS Code.
    fileParallelism: false,
    isolate: false,
    reporters: ['default', failOnSkip],
    // The workbench drops a click or a redraw now and then, when the focus moves.
    retry: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
