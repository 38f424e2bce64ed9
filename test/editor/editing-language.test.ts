import { expect } from 'vitest';
import { NURSE, PersonaEditor } from './support/persona-editor.ts';
import { test } from './support/test.ts';

const getActiveTab = (code) =>
  code.evaluate(({ window }) => window.tabGroups.activeTabGroup.activeTab.label);

test('the source pane completes, explains, marks, fixes and follows names', async ({ code }) => {
  const { keyboard } = code.page;
  const editor = await PersonaEditor.open(code, `${NURSE}{{> tone}}\n`, {
    '_tone.prompt': 'Be brief.',
  });
  await editor.expectText('role', '.tok-keyword');

  await editor.clickAtEnd();
  await keyboard.type('{{jo');
  await editor.expectText('job', '.cm-tooltip-autocomplete [aria-selected]');
  await code.screenshot('editing completion');
  await editor.frame.locator('.cm-tooltip-autocomplete [aria-selected]').click();
  await expect.poll(() => editor.text()).toMatch(/\n\{\{job\}\}$/);

  await keyboard.type('s');
  await editor.expectText('jobs', '.cm-lintRange-error');
  await keyboard.press('ControlOrMeta+.');
  await editor.button(/Change to "job"/).waitFor();
  await code.screenshot('editing error');
  await keyboard.press('c');
  await expect.poll(() => code.getText('a.persona')).toMatch(/\n\{\{job\}\}$/);

  await keyboard.press('End');
  await keyboard.type(' syst');
  await keyboard.press('Control+Space');
  await editor.frame.getByRole('option', { name: 'system' }).click();
  await expect.poll(() => editor.text()).toMatch(/\{\{job\}\} \{\{role "system"\}\}\n$/);

  const partial = editor.source.getByText('> tone');
  await partial.hover();
  await editor.expectText('Be brief.', '.source-hover');
  await code.screenshot('editing hover');
  await partial.click({ modifiers: ['ControlOrMeta'] });
  await expect.poll(() => getActiveTab(code)).toBe('_tone.prompt');
});

test('the text editor has the same, and a preview to the side that outlives a reload', async ({
  code,
}) => {
  await PersonaEditor.open(code, `${NURSE}{{> tone}}\n`, { '_tone.prompt': 'As a {{jbo}}.' });
  await code.runFromPalette('Persona Lab: Open as Text');
  await code.page.locator('.monaco-editor .view-line', { hasText: 'Imagine' }).waitFor();
  const provide = (command, name, line, character) =>
    code.evaluate(
      async ({ commands, workspace, Position, Range }, command, path, line, character) => {
        const { uri } = await workspace.openTextDocument(path);
        const index = new Position(line, character);
        const found = await commands.executeCommand(
          command,
          uri,
          /Action/.test(command) ? new Range(index, index) : index,
        );
        if (/Action/.test(command)) await workspace.applyEdit(found[0].edit);
        return (found.items ?? found).map(
          (one) =>
            one.label?.label ?? one.label ?? one.contents?.[0].value ?? one.title ?? one.uri.fsPath,
        );
      },
      `vscode.execute${command}Provider`,
      code.path(name),
      line,
      character,
    );
  const markers = () =>
    code.evaluate(({ languages }) =>
      languages
        .getDiagnostics()
        .flatMap(([{ path }, all]) =>
          all.map(({ range }) => `${path.split('/').at(-1)}:${range.start.line}`),
        )
        .sort(),
    );

  expect(await markers()).toEqual(['_tone.prompt:0', 'a.persona:9']);
  expect(await provide('CodeAction', '_tone.prompt', 0, 8)).toContain('Change to "job"');
  await expect.poll(markers).toEqual([]);
  expect(await provide('CompletionItem', 'a.persona', 1, 17)).toContain('ipip-100');
  expect(await provide('CompletionItem', 'a.persona', 10, 0)).toContain('variant');
  expect((await provide('Hover', 'a.persona', 6, 22))[0]).toContain('48');
  expect(await provide('Definition', 'a.persona', 9, 6)).toEqual([code.path('_tone.prompt')]);

  await code.open('a.persona', 'default');
  await code.runFromPalette('Persona Lab: Open Preview to the Side');
  const preview = new PersonaEditor(await code.webview('preview'));
  await preview.expectText('As a nurse.');
  await code.page.locator('.monaco-editor .view-line', { hasText: 'Imagine' }).click();
  await code.page.keyboard.press('End');
  await code.page.keyboard.type(' Yawn.');
  await preview.expectText('nurse. Yawn.');
  await preview.button('Next item').click();
  await code.screenshot('editing side preview');

  await code.command('workbench.action.files.saveAll');
  await code.reload();
  await new PersonaEditor(await code.webview('preview')).expectText(
    'Not being able to stop',
    '[aria-label=Naive]',
  );
});
