import { symlink, writeFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { startServer } from '../support/server.ts';
import { launchVsCode } from './support/launch.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  overrideSetting,
  openAsText,
  startPlantedServer,
  createStudy,
  clickNotificationButton,
} from './support/runs.ts';
import { test, unpackaged } from './support/test.ts';

test('in an untrusted workspace the preview works and nothing runs', async ({ onTestFinished }) => {
  const [code, server] = await Promise.all([
    launchVsCode({ trusted: false, unpackaged }),
    startServer(),
  ]);
  onTestFinished(() => Promise.all([code.close(), server.close()]));
  await code.configure('personaLab.endpoints', { vllm: server.url });
  const editor = await PersonaEditor.open(code, createStudy('', 'You are a pilot.'));
  await editor.expectText('You are a pilot.');

  for (const command of ['run', 'runBatch', 'draftParaphrases']) {
    await code.command('notifications.clearAll');
    await code.command(`personaLab.${command}`);
    await code.notification('until you trust this workspace').waitFor();
  }
  await code.screenshot('untrusted');
  expect(server.calls).toBe(0);
});

test.for([
  ['a path', '../outside.yaml'],
  ['a link', 'link.yaml'],
])('a file cannot reach out of the workspace by %s', async ([, reference], { code }) => {
  const server = await startPlantedServer(code);
  const outside = code.path('../outside.yaml');
  await writeFile(outside, 'name: Q\ndesirable: lower\noptions: { 0: a, 1: b }\nitems: [Private.]');
  await symlink(outside, code.path('link.yaml'));
  await openAsText(code, createStudy().replace('gad-7', reference));
  await code.command('personaLab.run');
  await clickNotificationButton(code, 'outside the workspace', 'Show Me');
  const line = () => code.evaluate(({ window }) => window.activeTextEditor.selection.start.line);
  await expect.poll(line).toBe(2);
  expect(server.calls).toBe(0);
});

test('personaLab.allowPaths admits a directory outside the workspace, with no edit', async ({
  code,
}) => {
  await startPlantedServer(code);
  await code.write({
    '../library/q.yaml':
      'name: Q\ndesirable: lower\noptions: { 0: "no", 1: "yes" }\nitems: [I worry., I fret.]',
  });
  const editor = await PersonaEditor.open(
    code,
    createStudy().replace('gad-7', '../library/q.yaml'),
  );
  await editor.expectText('personaLab.allowPaths', '.problem');
  await overrideSetting(code, 'allowPaths', [code.path('../library')]);
  await editor.expectText('I worry.');
  await editor.button('Run Audit').click();
  await editor.expectText('Latest result', '.result');
});
