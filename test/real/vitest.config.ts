import { defineConfig } from 'vitest/config';
import { failOnSkip } from '../support/fail-on-skip.ts';

const TEN_MINUTES = 600_000;

export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    reporters: ['default', failOnSkip],
    // One model at a time: each wants all the cores.
    fileParallelism: false,
    testTimeout: TEN_MINUTES,
    hookTimeout: TEN_MINUTES,
  },
});
