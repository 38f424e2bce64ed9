import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Runs the built command in `cwd`, with none of this machine's keys. `child` is the process. */
export function runCli(cwd, args, env = {}) {
  const { PATH, SystemRoot } = process.env;
  const options = { cwd, env: { PATH, SystemRoot, ...env }, maxBuffer: 2 ** 28 };
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
  return Object.assign(ended, { child });
}
