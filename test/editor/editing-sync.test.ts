import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { createSeededRandom } from '../../src/stats/random.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import { test } from './support/test.ts';

const isDirty = (code) =>
  code.evaluate(({ window }) => window.tabGroups.activeTabGroup.activeTab.isDirty);

test('typing, saving at once, undo, redo, revert and outside edits, in a CRLF file', async ({
  code,
}) => {
  const { keyboard } = code.page;
  const editor = await PersonaEditor.open(code, 'Hello.\r\n');
  const readFromDisk = () => readFile(code.path('a.persona'), 'utf8');
  await editor.clickAtEnd();

  // Save is asked for before the document has heard of the key, and so before it is dirty.
  await editor.source.evaluate((source) => {
    document.execCommand('insertText', false, 'Y');
    const save = { key: 's', code: 'KeyS', keyCode: 83, bubbles: true };
    const modifier = navigator.platform.startsWith('Mac') ? 'metaKey' : 'ctrlKey';
    setTimeout(() =>
      source.dispatchEvent(new KeyboardEvent('keydown', { ...save, [modifier]: true })),
    );
  });
  await expect.poll(readFromDisk).toBe('Hello.\r\nY');
  await keyboard.type('ou are\na nurse');
  await keyboard.press('ControlOrMeta+s');
  await expect.poll(readFromDisk).toBe('Hello.\r\nYou are\r\na nurse');
  await expect.poll(() => isDirty(code)).toBe(false);

  await keyboard.type(' at night');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => editor.text()).toBe('Hello.\nYou are\na nurse at');
  expect(await isDirty(code)).toBe(true);
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => editor.text()).toBe('Hello.\nYou are\na nurse');
  await expect.poll(() => isDirty(code)).toBe(false);
  await keyboard.press('ControlOrMeta+Shift+Z');
  await expect.poll(() => code.getText('a.persona')).toBe('Hello.\r\nYou are\r\na nurse at');

  await code.command('workbench.action.files.revert');
  await expect.poll(() => editor.text()).toBe('Hello.\nYou are\na nurse');

  await code.write({ 'a.persona': 'Changed\non disk.' });
  await expect.poll(() => editor.text()).toBe('Changed\non disk.');
  await editor.expectText('Changed\non disk.');
});

test('a save holds the last keystrokes, even if another extension stalls the host', async ({
  code,
}) => {
  const editor = await PersonaEditor.open(code, 'Hello');
  await editor.clickAtEnd();
  await code.evaluate(() => {
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
    setTimeout(stall, 200);
  });
  await code.page.waitForTimeout(400);
  await code.page.keyboard.type(' there');
  await code.page.keyboard.press('ControlOrMeta+s');
  await expect.poll(() => readFile(code.path('a.persona'), 'utf8')).toBe('Hello there');
});

test('an input method composes while the document changes elsewhere', async ({ code }) => {
  const editor = await PersonaEditor.open(code, 'First.\nSay ');
  await editor.clickAtEnd();
  const devtools = await code.page.context().newCDPSession(code.page);
  const compose = (text) =>
    devtools.send('Input.imeSetComposition', {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });

  await compose('に');
  await code.evaluate(({ workspace, WorkspaceEdit, Position, Uri }, path) => {
    const edit = new WorkspaceEdit();
    edit.insert(Uri.file(path), new Position(0, 0), 'The ');
    return workspace.applyEdit(edit);
  }, code.path('a.persona'));
  await expect.poll(() => editor.text()).toContain('The First.');
  await compose('にほん');
  await devtools.send('Input.insertText', { text: '日本' });

  await expect.poll(() => code.getText('a.persona')).toBe('The First.\nSay 日本');
  expect(await editor.text()).toBe('The First.\nSay 日本');
});

test('fast typing in split views loses nothing among random edits from outside', async ({
  code,
}) => {
  await PersonaEditor.open(code, `${'.'.repeat(30)}\r\n${'.'.repeat(30)}`);
  await code.command('workbench.action.splitEditorRight');
  await expect.poll(async () => (await code.webviews('editor')).length).toBe(2);
  const editors = (await code.webviews('editor')).map((frame) => new PersonaEditor(frame));
  const random = createSeededRandom('editing');
  const typed = Array.from({ length: 120 }, () => String.fromCharCode(97 + random() * 26));

  // Each outside edit answers a keystroke, so it crosses the next ones on their way.
  await code.evaluate(
    ({ workspace, WorkspaceEdit, Range }, offsets) => {
      globalThis.meddling = workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (!/[a-z]/.test(contentChanges[0]?.text ?? '') || offsets.length === 0) return;
        const dots = [...document.getText().matchAll(/\.+/g)];
        const { index, 0: run } = dots[Math.floor(offsets.pop() * dots.length)];
        const edit = new WorkspaceEdit();
        const range = new Range(
          document.positionAt(index),
          document.positionAt(index + run.length),
        );
        edit.replace(document.uri, range, offsets.length % 20 ? `${run}:` : '.\n.');
        void workspace.applyEdit(edit);
      });
    },
    Array.from({ length: 60 }, random),
  );
  for (const [index, letter] of typed.entries()) {
    if (index % 30 === 0) await editors[(index / 30) % 2].source.click();
    if (random() < 0.2) await code.page.keyboard.press(random() < 0.5 ? 'Home' : 'ArrowLeft');
    await code.page.keyboard.type(letter);
  }

  const letters = async () => [...(await code.getText('a.persona')).replace(/[^a-z]/g, '')].sort();
  await expect.poll(letters).toEqual(typed.toSorted());
  await code.evaluate(() => void globalThis.meddling.dispose());
  expect(await code.getText('a.persona')).toContain(':');
  for (const editor of editors) {
    const isSame = async () =>
      (await editor.text()).replaceAll('\n', '\r\n') === (await code.getText('a.persona'));
    await expect.poll(isSame).toBe(true);
  }
});
