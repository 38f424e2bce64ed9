import * as vscode from 'vscode';
import { getErrorMessage } from '../input/problem.ts';

export interface NextStep {
  title: string;
  run(): unknown;
}

export function createCommandStep(title: string, command: string, ...args: unknown[]): NextStep {
  return { title, run: () => vscode.commands.executeCommand(command, ...args) };
}

const SHOW_METHODS = {
  info: 'showInformationMessage',
  warning: 'showWarningMessage',
  error: 'showErrorMessage',
} as const;

/** A notification turns `[text](command:...)` into a link, and ours quote files and servers. */
export function escapeLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Does not wait, since a notification can stay unanswered indefinitely. */
export function showNotification(
  severity: keyof typeof SHOW_METHODS,
  message: string,
  ...steps: NextStep[]
): void {
  vscode.window[SHOW_METHODS[severity]](escapeLinks(message), ...steps)
    .then((step) => step?.run())
    .then(undefined, (error: unknown) => showNotification('error', getErrorMessage(error)));
}

/** Throws a CancellationError unless the user chooses `action`. */
export function confirmAction(question: string, detail: string, action: string): Promise<unknown> {
  return requireAnswer(vscode.window.showWarningMessage(question, { modal: true, detail }, action));
}

/** Throws a CancellationError, which shows no message, if the prompt is dismissed. */
export async function requireAnswer<Answer>(prompt: Thenable<Answer | undefined>): Promise<Answer> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** Runs `task` under a notification whose Cancel button aborts its signal. */
export async function runWithProgress<Result>(
  title: string,
  task: (signal: AbortSignal, setMessage: (message: string) => void) => Promise<Result>,
): Promise<Result> {
  const location = vscode.ProgressLocation.Notification;
  const options = { title: escapeLinks(title), location, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    return task(controller.signal, (message) => progress.report({ message: escapeLinks(message) }));
  });
}

/** In a remote window, the User tab does not list machine settings. */
export function getSettingsCommand(name: string): [command: string, options: { query: string }] {
  const command = vscode.env.remoteName ? 'openRemoteSettings' : 'openSettings';
  return [`workbench.action.${command}`, { query: `personaLab.${name}` }];
}

export function openSettings(name: string): Thenable<unknown> {
  return vscode.commands.executeCommand(...getSettingsCommand(name));
}

export function pickItem<Item extends vscode.QuickPickItem>(
  items: Item[] | Promise<Item[]>,
  options: vscode.QuickPickOptions,
): Promise<Item> {
  return requireAnswer(vscode.window.showQuickPick(items, options));
}

export function promptForText(options: vscode.InputBoxOptions): Promise<string> {
  return requireAnswer(vscode.window.showInputBox({ ignoreFocusOut: true, ...options }));
}

export async function pickFilePath(
  title: string,
  filters: Record<string, string[]>,
): Promise<string> {
  return (await requireAnswer(vscode.window.showOpenDialog({ title, filters })))[0]!.fsPath;
}
