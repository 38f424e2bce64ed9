import { EventEmitter, once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { downloadAndUnzipVSCode, runVSCodeCommand } from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { PROVIDERS } from '../../../src/models/providers.ts';
import { startServer } from '../../support/server.ts';
import { hasCodeServer, launchCodeServer } from './code-server.ts';
import { VIEWPORT, Workbench } from './workbench.ts';

const project = fileURLToPath(new URL('../../..', import.meta.url));

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'files.simpleDialog.enable': true,
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/**
 * Real VS Code with a clean profile and an empty workspace. It gets the packaged .vsix or, with
 * `unpackaged`, the checkout as `npm run build` left it.
 */
export async function launchVsCode({ trusted = true, unpackaged = false } = {}) {
  const home = await realpath(await mkdtemp(join(tmpdir(), 'persona-editor-')));
  const [profile, extensions, workspace] = ['profile', 'extensions', 'my études'].map((name) =>
    join(home, name),
  );
  await mkdir(workspace);
  await mkdir(join(profile, 'User'), { recursive: true });
  await writeFile(join(profile, 'User', 'settings.json'), JSON.stringify(SETTINGS));
  await cp(join(project, 'test/editor/support/driver'), join(extensions, 'driver'), {
    recursive: true,
  });
  if (unpackaged) await symlink(project, join(extensions, 'persona-lab'), 'junction');

  const driver = await startDriver();
  const started = driver.nextWindow();
  const flags = ['--user-data-dir', profile, '--extensions-dir', extensions];
  if (trusted) flags.push('--disable-workspace-trust');
  // The developer's own keys must never pay for a test.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/_API_KEY$|_BASE_URL$|^VSCODE_/.test(name)),
  );
  // Nor may a test reach a provider's real address: each starts out at a server that rejects every key.
  const rejectingServer = await startServer({ key: crypto.randomUUID() });
  for (const { urlVariable } of PROVIDERS) env[urlVariable] = rejectingServer.url;
  const app = await (hasCodeServer ? launchCodeServer : launchDesktop)({
    home,
    flags,
    workspace,
    vsix: unpackaged ? undefined : await getVsixPath(),
    // What the tests delete goes to a trash of their own.
    env: { ...env, TEST_DRIVER_PORT: String(driver.port), XDG_DATA_HOME: join(home, 'data') },
    viewport: VIEWPORT,
  });
  await started;

  return new Workbench(app.page, driver, workspace, async () => {
    await app.close();
    driver.close();
    await rejectingServer.close();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  });
}

async function getVsixPath() {
  const { name, version } = JSON.parse(await readFile(join(project, 'package.json'), 'utf8'));
  return join(project, `${name}-${process.platform}-${process.arch}-${version}.vsix`);
}

async function launchDesktop({ flags, vsix, workspace, env, viewport }) {
  const executablePath = await downloadAndUnzipVSCode();
  if (vsix) await runVSCodeCommand([...flags, '--install-extension', vsix]);
  const app = await _electron.launch({
    executablePath,
    env,
    args: [
      ...flags,
      '--no-sandbox',
      '--disable-updates',
      '--use-inmemory-secretstorage',
      workspace,
    ],
  });
  const page = await app.firstWindow();
  await page.setViewportSize(viewport);
  return { page, close: () => app.close() };
}

/** The tests' end of the channel to the extension in `driver/`, which connects as each window starts. */
async function startDriver() {
  const replies = new EventEmitter();
  let socket;
  let calls = 0;
  const server = createServer({ noDelay: true }, (connection) => {
    socket?.destroy();
    socket = connection;
    createInterface(connection)
      .on('error', () => {})
      .on('line', (line) => {
        const reply = JSON.parse(line);
        replies.emit(reply.id, reply);
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    port: server.address().port,
    nextWindow: () => once(server, 'connection'),
    async evaluate(fn, ...args) {
      const id = `call ${++calls}`;
      socket.write(`${JSON.stringify({ id, source: `(${fn})`, args })}\n`);
      const [{ value, error }] = await once(replies, id);
      if (error) throw new Error(error);
      return value;
    },
    close() {
      socket?.destroy();
      server.close();
    },
  };
}
