import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const VIEWPORT = { width: 1440, height: 900 };
const TIMEOUT_MS = 30_000;

const THEMES = {
  dark: ['Default Dark Modern', 'vs-dark'],
  light: ['Default Light Modern', 'vs'],
  'high-contrast': ['Default High Contrast', 'hc-black'],
  'high-contrast-light': ['Default High Contrast Light', 'hc-light'],
};

/** A running VS Code, as a user sees it (`page`) and as an extension does (`evaluate`). */
export class Workbench {
  constructor(page, driver, workspace, close) {
    Object.assign(this, { page, driver, workspace, close });
    page.setDefaultTimeout(TIMEOUT_MS);
  }

  path(name) {
    return join(this.workspace, name);
  }

  /** Writes `files` (relative path to content) into the workspace. */
  async write(files) {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(this.path(name)), { recursive: true });
      await writeFile(this.path(name), content);
    }
  }

  /** Runs `fn(vscode, ...args)` in the extension host. Arguments and the result travel as JSON. */
  evaluate(fn, ...args) {
    return this.driver.evaluate(fn, ...args);
  }

  /** Opens the file in its default editor, or in `editor` ("default" is the text editor). */
  open(name, editor) {
    return this.evaluate(
      async ({ commands, Uri }, path, editor) => {
        if (editor) await commands.executeCommand('vscode.openWith', Uri.file(path), editor);
        else await commands.executeCommand('vscode.open', Uri.file(path), { preview: false });
      },
      this.path(name),
      editor,
    );
  }

  /** The document's text, with unsaved changes. */
  getText(name) {
    return this.evaluate(
      async ({ workspace }, path) => (await workspace.openTextDocument(path)).getText(),
      this.path(name),
    );
  }

  /** Runs a command by its id, and waits for its end. */
  command(id, ...args) {
    return this.evaluate(
      async ({ commands }, ...call) => void (await commands.executeCommand(...call)),
      id,
      ...args,
    );
  }

  /** Starts a command on a file, as the Explorer's menu does. */
  runOnFile(id, name) {
    return this.evaluate(
      ({ commands, Uri }, id, path) => void commands.executeCommand(id, Uri.file(path)),
      id,
      this.path(name),
    );
  }

  /** Runs a command by its title, from the Command Palette. */
  async runFromPalette(title) {
    await this.command('workbench.action.quickOpen', `>${title}`);
    await this.pick(title);
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget');
  }

  /** Clicks the entry of the open quick pick that has this text. */
  async pick(text) {
    // A closed quick pick keeps its rows, and gives them other entries when it opens again.
    const rows = this.quickInput.locator('.monaco-list-row');
    await rows.filter({ hasText: text, visible: true }).first().click();
  }

  /** Types into the input box or quick pick that shows `prompt`, and accepts. */
  async submitInput(prompt, text) {
    await this.quickInput
      .filter({ hasText: prompt, visible: true })
      .locator('.quick-input-box input')
      .fill(text);
    await this.page.keyboard.press('Enter');
  }

  notification(text) {
    return this.page.locator('.notification-list-item').filter({ hasText: text }).first();
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  /** The frames of the visible webviews that run `NAME.browser.tsx`. */
  async webviews(name) {
    const frames = this.page.frames().filter((frame) => frame.parentFrame()?.parentFrame());
    const shows = async (frame) =>
      (await frame.locator(`body[data-page="${name}"] #root > *`).count()) > 0 &&
      (await (await frame.parentFrame().frameElement()).isVisible());
    // A frame may go away while it is being looked at.
    const showing = await Promise.all(frames.map((frame) => shows(frame).catch(() => false)));
    return frames.filter((_frame, index) => showing[index]);
  }

  /** Waits for one of `webviews(name)`. */
  async webview(name) {
    for (const end = Date.now() + TIMEOUT_MS; Date.now() < end; await setTimeout(100)) {
      const [frame] = await this.webviews(name);
      if (frame) return frame;
    }
    throw new Error(`No "${name}" webview appeared.`);
  }

  /** Sets a user setting; `undefined` removes it. */
  configure(key, value) {
    return this.evaluate(
      ({ workspace }, key, value) =>
        workspace.getConfiguration().update(key, value ?? undefined, 1),
      key,
      value,
    );
  }

  /** dark, light, high-contrast or high-contrast-light. */
  async setTheme(name) {
    const [theme, className] = THEMES[name];
    await this.configure('workbench.colorTheme', theme);
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  async reload() {
    const started = this.driver.nextWindow();
    // Unlike the browser's own reload, this saves the window's state first.
    await this.evaluate(
      ({ commands }) => void commands.executeCommand('workbench.action.reloadWindow'),
    );
    await started;
  }

  async screenshot(name) {
    await this.page.screenshot({ path: join('test-results', `${name.replace(/\W+/g, '-')}.png`) });
  }

  /** Back to an empty window on an empty workspace. */
  async reset() {
    if (await this.dialog.isVisible()) await this.page.keyboard.press('Escape');
    await this.evaluate(async ({ commands, window }) => {
      await commands.executeCommand('workbench.action.closeQuickOpen');
      for (
        let callIndex = 0;
        callIndex < 50 && window.tabGroups.all.some(({ tabs }) => tabs[0]);
        callIndex++
      ) {
        await commands.executeCommand('workbench.action.focusLastEditorGroup');
        await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      }
      await commands.executeCommand('workbench.action.closeAllGroups');
      await commands.executeCommand('workbench.action.closePanel');
      await commands.executeCommand('notifications.clearAll');
    });
    for (const name of await readdir(this.workspace)) {
      await rm(this.path(name), { recursive: true, force: true, maxRetries: 5 });
    }
    await this.page.setViewportSize(VIEWPORT);
    await this.setTheme('dark');
  }
}
