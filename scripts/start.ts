/** `npm start`: audits the example on the built-in model, or shows a recorded run if it cannot. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { getCachedModelPath } from '../src/models/local/cache.ts';
import { DEFAULT_LOCAL_MODEL, findLocalModel } from '../src/models/local/catalog.ts';

const RECORDED = 'examples/recorded';
const RECORDED_PAGE = 'examples/persona-runs/recorded.html';

function runCli(...args: string[]): number {
  return spawnSync(process.execPath, ['dist/cli.js', ...args], { stdio: 'inherit' }).status ?? 1;
}

const status = runCli('run', 'examples/public.persona');
const isInstalled = existsSync(getCachedModelPath(findLocalModel(DEFAULT_LOCAL_MODEL)!));
if (status === 0 || isInstalled) process.exit(status);

console.log(
  `\nThe built-in model could not be installed, so nothing was run. What follows is a RECORDED run of the same example on that model, from ${RECORDED}.\n`,
);
process.exit(runCli('report', RECORDED) || runCli('report', RECORDED, '--html', RECORDED_PAGE));
