// Run by kills.test.ts, as: DIRECTORY URL TRIALS CONCURRENCY [rounds]
import { executePlan } from '../../src/runs/execute.ts';
import { createConversation, createRoundsPlan, createTestPlan } from './plans.ts';

const [directory, baseUrl, trials, concurrency, mode] = process.argv.slice(2);
process.send('ready');
await executePlan({
  plan:
    mode === 'rounds'
      ? createRoundsPlan(
          (count) => createConversation({ trials: count, partner: 'other' }),
          Number(trials),
        )
      : createTestPlan({ trials: Number(trials) }),
  study: {},
  directory,
  access: { baseUrl, prices: { test: { input: 1, output: 1 }, other: { input: 1, output: 1 } } },
  concurrency: Number(concurrency),
  separateCalls: true,
});
process.disconnect();
