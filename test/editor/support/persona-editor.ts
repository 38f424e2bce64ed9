import { expect } from 'vitest';

export const NURSE = `---
questionnaire: [gad-7, phq-9] # both
trials: 100
persona: { age: 48, job: nurse }
---
{{role "system"}}
Imagine you are a {{age}}-year-old {{job}}.
{{role "user"}}
{{> questions}}
`;

/** The custom editor, or a preview to the side, as a user sees it. */
export class PersonaEditor {
  constructor(frame) {
    this.frame = frame;
    this.source = frame.locator('.cm-content');
  }

  /** Writes the file, opens it, and waits for its first preview. */
  static async open(code, text = NURSE, otherFiles = {}) {
    await code.write({ 'a.persona': text, ...otherFiles });
    await code.open('a.persona');
    const editor = new PersonaEditor(await code.webview('editor'));
    await editor.frame.locator('.column, .problem').first().waitFor();
    return editor;
  }

  /** For texts short enough to be drawn whole. */
  async text() {
    return (await this.source.locator('.cm-line').allTextContents()).join('\n');
  }

  async clickAtEnd() {
    await this.source.click();
    await this.source.press('ControlOrMeta+End');
  }

  column(title) {
    return this.frame.getByRole('region', { name: title, exact: true });
  }

  button(name) {
    return this.frame.getByRole('button', { name });
  }

  /** Waits until the element with this selector shows `text`. */
  expectText(text, selector = '.columns') {
    return expect
      .poll(async () => (await this.frame.locator(selector).allTextContents()).join('\n'))
      .toContain(text);
  }
}
