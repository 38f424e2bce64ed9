import { test as base } from 'vitest';
import { launchVsCode } from './launch.ts';

/** Set by `npm run test:editor:quick`. */
export const unpackaged = import.meta.env.MODE === 'unpackaged';

/** Gives each test `code`, the shared Workbench, with no editor open and an empty workspace. */
export const test = base.extend({
  shared: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const code = await launchVsCode({ unpackaged });
      await use(code);
      await code.close();
    },
    { scope: 'worker' },
  ],
  async code({ shared, task }, use) {
    await use(shared);
    if (task.result?.state === 'fail') await shared.screenshot(`failed ${task.name}`);
    await shared.reset();
  },
});
