import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  expectText,
  getCodeLens,
  startPlantedServer,
  createStudy,
} from './support/runs.ts';
import { test } from './support/test.ts';

const APPLICATION = `from textwrap import dedent

API_KEY = "not-for-the-model"

def build_prompt(case, tone):
    return dedent(f"""\\
        You are {case["name"]}, a {case["work"]["job"]}.
        Don\\'t sound {tone}.""")
`;

const STALE = /File changed since/;

const editFile = (code, name, from, to) =>
  code.evaluate(
    async ({ workspace, Uri, Range, WorkspaceEdit }, path, from, to) => {
      const document = await workspace.openTextDocument(Uri.file(path));
      const start = document.getText().indexOf(from);
      const edit = new WorkspaceEdit();
      edit.replace(
        document.uri,
        new Range(document.positionAt(start), document.positionAt(start + from.length)),
        to,
      );
      await workspace.applyEdit(edit);
    },
    code.path(name),
    from,
    to,
  );

test('Audit Selection links to the prompt, and the preview follows unsaved edits to it', async ({
  code,
}) => {
  await code.write({
    'bot.py': APPLICATION,
    'ann.json': '{"name": "Ann", "work": {"job": "cook"}}',
  });
  await code.open('bot.py');
  await code.evaluate(({ Selection, window }) => {
    window.activeTextEditor.selection = new Selection(6, 0, 7, 10);
  });
  await code.runFromPalette('Persona Lab: Audit Selection');
  await code.pick('ann.json');
  await code.submitInput('The value of tone', 'bored: ever');
  const editor = new PersonaEditor(await code.webview('editor'));
  await editor.expectText("Don't sound bored: ever.");
  expect(await code.getText('bot.persona')).toContain(
    'prompt: { file: bot.py, symbol: build_prompt }',
  );
  expect(await code.getText('bot.persona')).not.toContain('You are');
  await code.screenshot('linked-preview');

  await editFile(code, 'bot.py', 'You are', 'You play');
  await editor.expectText('You play Ann, a cook.');
  await editFile(code, 'ann.json', 'cook', 'pilot');
  await editor.expectText('You play Ann, a pilot.');
  await editFile(code, 'bot.py', '["job"]', '["jbo"]');
  await editor.expectText('Did you mean "job"?', '.problems');
  const lines = await code.evaluate(
    ({ languages, Uri }, path) =>
      languages.getDiagnostics(Uri.file(path)).map(({ range }) => range.start.line + 1),
    code.path('bot.py'),
  );
  expect(lines).toEqual([7]);
});

test('the CodeLens on a linked prompt runs its study, and says when an edit outdates the result', async ({
  code,
}) => {
  await startPlantedServer(code);
  await code.write({
    'app.ts': 'const port = 80;\n\nexport const PROMPT = `You are a nurse.`;\n',
    'a.persona': createStudy('prompt: { file: app.ts, symbol: PROMPT }\n', ''),
  });
  // The workspace had no .persona file at start-up, so the extension may not be active yet.
  await code.command('personaLab.refreshRuns');
  await code.open('app.ts');
  await expectText(getCodeLens(code), 'a.persona');
  await clickLens(code, 'Run');
  await expectText((await code.webview('results')).locator('.actions'), 'Export');
  await code.open('app.ts');
  await editFile(code, 'app.ts', 'port = 80', 'port = 8080');
  await expect.poll(() => getCodeLens(code).getByRole('button').count()).toBe(3);
  expect(await getCodeLens(code).textContent()).not.toMatch(STALE);
  await editFile(code, 'app.ts', 'nurse', 'cook');
  await expect.poll(() => getCodeLens(code).textContent()).toMatch(STALE);
  await code.screenshot('linked-lens');
});
