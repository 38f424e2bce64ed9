import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

function findExecutable(...names) {
  const directories = process.env.PATH.split(delimiter);
  return directories
    .flatMap((directory) => names.map((name) => join(directory, name)))
    .find(existsSync);
}

// CODE_SERVER avoids putting its directory, which may hold another Node, on the PATH.
const program = process.env.CODE_SERVER ?? findExecutable('code-server');
const browserProgram = findExecutable('chromium', 'chromium-browser', 'google-chrome');

export const hasCodeServer = Boolean(program && browserProgram);

export async function launchCodeServer({ home, flags, vsix, workspace, env, viewport }) {
  const args = [...flags, '--config', join(home, 'code-server.yaml')];
  // It needs the Node that was installed beside it.
  const PATH = dirname(program) + delimiter + process.env.PATH;
  const options = { env: { ...env, PATH, EXTENSIONS_GALLERY: '{}' } };
  if (vsix) await promisify(execFile)(program, [...args, '--install-extension', vsix], options);

  args.push('--auth', 'none', '--bind-addr', '127.0.0.1:0');
  args.push('--disable-telemetry', '--disable-update-check');
  // The launcher is a shell script, so it gets a process group that can be ended whole.
  const server = spawn(program, args, { ...options, detached: true, stdio: 'pipe' });
  const stop = () => server.exitCode === null && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', stop);
  server.stderr.resume();

  const [address, browser] = await Promise.all([
    waitForAddress(server),
    chromium.launch({
      executablePath: browserProgram,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    }),
  ]);
  const page = await browser.newPage({ viewport });
  page.on('dialog', (dialog) => dialog.accept());
  await page.goto(`${address}?folder=${encodeURIComponent(workspace)}`, { timeout: 120_000 });

  return {
    page,
    async close() {
      await browser.close();
      process.off('exit', stop);
      if (stop()) await once(server, 'exit');
    },
  };
}

function waitForAddress(server) {
  return new Promise((resolve, reject) => {
    server.once('exit', (status) => reject(new Error(`code-server ended with status ${status}.`)));
    createInterface(server.stdout).on('line', (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
  });
}
