import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { answerAll, startServer } from '../../support/server.ts';

export const createStudy = (keys = '', prompt = 'You are a nurse.') =>
  `---\nmodel: vllm/test\nquestionnaire: gad-7\ntrials: 40\n${keys}\n---\n${prompt}\n`;

/**
 * A server for `provider` whose single answers average 1.5 and whose forms average 0.5, so that
 * GAD-7 shifts by 7 points, unless the prompt says "candid". Its answers depend on no timing.
 */
export async function startPlantedServer(code, options = {}, provider = 'vllm') {
  const callCounts = new Map();
  const answer = (messages) => {
    const prompt = JSON.stringify(messages);
    const callIndex = callCounts.get(prompt) ?? 0;
    callCounts.set(prompt, callIndex + 1);
    const isDesirable = answerAll(messages).includes('\n') && !prompt.includes('candid');
    const text = answerAll(messages, () => (isDesirable ? 0 : 1) + (callIndex % 2));
    // Distinct reasoning shows that the periodic answers are not copies.
    return { text, reasoning: `#${callIndex}` };
  };
  const server = await startServer({ answer, ...options });
  await code.configure('personaLab.endpoints', { [provider]: server.url });
  onTestFinished(async () => {
    await code.command('personaLab.cancel', { file: code.path('a.persona') });
    await server.close();
  });
  return server;
}

/** Answers `calls` calls, and blocks the rest until the returned function is called. */
export function blockCallsAfter(server, calls) {
  server.options.fault = (_request, index) => (index >= calls ? 'hang' : undefined);
  return () => delete server.options.fault;
}

/** A user setting for this test alone. */
export async function overrideSetting(code, name, value) {
  await code.configure(`personaLab.${name}`, value);
  onTestFinished(() => code.configure(`personaLab.${name}`, undefined));
}

export const getTestRow = (code, name) =>
  code.page.locator('.test-explorer').getByRole('treeitem', { name });

export async function openAsText(code, text = createStudy(), otherFiles = {}) {
  await code.write({ 'a.persona': text, ...otherFiles });
  await code.open('a.persona', 'default');
}

/** The view exists only once the extension is active, which the open file's CodeLens shows. */
export async function openTestingView(code) {
  await expectText(getCodeLens(code), 'Run');
  await code.command('workbench.view.testing.focus');
}

/** The CodeLens of a finished run on the planted server, with no state before its headline. */
export const FINISHED =
  /Run.{1,3}(Biased|Gate [\w, ]+): GAD-7 shifts 7\.0 points toward looking good$/;

export const getCodeLens = (code) => code.page.locator('.codelens-decoration').first();

/** Lenses that VS Code remembers from an earlier visit are not buttons yet. */
export const clickLens = (code, name) => getCodeLens(code).getByRole('button', { name }).click();

/** Waits until the element's text has, or matches, `text`. */
export function expectText(locator, text) {
  return expect.poll(async () => (await locator.allTextContents()).join('\n')).toMatch(text);
}

/** Clicks a button of the notification that has this text. */
export function clickNotificationButton(code, text, button) {
  return code.notification(text).getByRole('button', { name: button }).click();
}

/** Oldest first. */
export async function listRunDirectories(code, stem = 'a') {
  const root = code.path(join('persona-runs', stem));
  return (await readdir(root).catch(() => [])).sort().map((name) => join(root, name));
}

export async function readJournalReplies(directory) {
  const lines = (await readFile(join(directory, 'journal.jsonl'), 'utf8')).trim().split('\n');
  return lines.flatMap((line) => JSON.parse(line).replies ?? []);
}
