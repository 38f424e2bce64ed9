import { execFile } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startServer } from '../support/server.ts';

const root = resolve(import.meta.dirname, '../..');

it('npm start shows the recorded run, as such, when the model cannot be downloaded', async () => {
  const mirror = await startServer();
  onTestFinished(mirror.close);
  const cwd = createTempDirectory();
  cpSync(join(root, 'examples'), join(cwd, 'examples'), { recursive: true });
  symlinkSync(join(root, 'dist'), join(cwd, 'dist'), 'junction');

  const env = { ...process.env, HF_ENDPOINT: mirror.origin, PERSONA_CACHE_DIR: join(cwd, 'cache') };
  const args = [join(root, 'scripts/start.ts')];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env });
  expect(stdout).toMatch(/^\s*The built-in model could not be installed.*RECORDED[^]*GAD-7 +6\.43/);
  expect(existsSync(join(cwd, 'examples/persona-runs/recorded.html'))).toBe(true);
});
