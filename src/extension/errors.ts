import { basename } from 'node:path';
import * as vscode from 'vscode';
import { InputError, getErrorMessage, type SourceLocation } from '../input/problem.ts';
import { ModelError, type ModelErrorCause } from '../models/errors.ts';
import { createCommandStep, openSettings, showNotification, type NextStep } from './notify.ts';

/** An error with the command that resolves it. */
export class NextStepError extends Error {
  readonly step: NextStep;

  constructor(message: string, title: string, command: string, ...args: unknown[]) {
    super(message);
    this.step = createCommandStep(title, command, ...args);
  }
}

/** Hiding a command is not enough, since other extensions and links can still call it. */
export function checkTrust(): void {
  if (vscode.workspace.isTrusted) return;
  const message = 'Nothing is sent to a model until you trust this workspace.';
  throw new NextStepError(message, 'Manage Workspace Trust', 'workbench.trust.manage');
}

/** What the failed task can offer, where the cause calls for it. */
interface Recovery {
  retry?: NextStep;
  chooseModel?: NextStep;
}

/** Shows an error with buttons for its next step. A cancellation shows nothing. */
export function showError(error: unknown, recovery: Recovery = {}): void {
  if (error instanceof vscode.CancellationError) return;
  if (error instanceof Error && error.name === 'AbortError') return;
  const message = error instanceof InputError ? summarizeInputError(error) : getErrorMessage(error);
  const steps = getNextSteps(error, recovery).filter((step) => step !== undefined);
  showNotification('error', message, ...steps);
}

function getNextSteps(error: unknown, recovery: Recovery): (NextStep | undefined)[] {
  if (error instanceof NextStepError) return [error.step];
  if (error instanceof ModelError) return getModelErrorSteps(error, recovery);
  const place = error instanceof InputError ? error.problems[0]?.place : undefined;
  if (place) return [{ title: 'Show Me', run: () => revealSourceLocation(place) }];
  return [recovery.retry, { title: 'Show Details', run: () => showDetails(error) }];
}

function getModelErrorSteps(
  error: ModelError,
  { retry, chooseModel }: Recovery,
): (NextStep | undefined)[] {
  const enterKey: NextStep = {
    title: 'Enter Key',
    async run() {
      const saved = await vscode.commands.executeCommand('personaLab.setKey', error.details);
      if (saved) await retry?.run();
    },
  };
  const endpoint = { title: 'Set Endpoint', run: () => openSettings('endpoints') };
  const steps: Partial<Record<ModelErrorCause, (NextStep | undefined)[]>> = {
    'missing-key': [enterKey, chooseModel],
    'bad-key': [enterKey, chooseModel],
    'missing-endpoint': [endpoint, chooseModel],
    'bad-endpoint': [endpoint, retry],
    unreachable: [retry, endpoint],
    'unknown-provider': [chooseModel],
    'unknown-model': [chooseModel],
  };
  return steps[error.cause] ?? [retry, chooseModel];
}

function summarizeInputError({ problems: [first, ...others], message }: InputError): string {
  if (!first) return message;
  const { place } = first;
  const prefix = place
    ? `${basename(place.file)}${place.line ? `, line ${place.line}` : ''}: `
    : '';
  return prefix + first.message + (others.length ? ` (And ${others.length} more.)` : '');
}

async function revealSourceLocation({ file, line, column = 1 }: SourceLocation): Promise<void> {
  const uri = vscode.Uri.file(file);
  if (line === undefined) return vscode.commands.executeCommand('revealInExplorer', uri);
  const position = new vscode.Position(line - 1, column - 1);
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(position, position) });
}

async function showDetails(error: unknown): Promise<void> {
  const content = (error instanceof Error && error.stack) || getErrorMessage(error);
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}
