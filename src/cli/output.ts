import { mkdir, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../input/files.ts';
import { formatProblem, InputError, type Problem } from '../input/problem.ts';
import type { AnyReport } from '../report/document.ts';
import {
  formatCommand,
  PLACEHOLDERS,
  quotePosixArgument,
  type NextStep,
} from '../report/next-step.ts';
import { toPrintable } from '../report/printable.ts';

/** Results go to standard output. */
export function printResult(text: string): void {
  process.stdout.write(`${toPrintable(text)}\n`);
}

/** Progress, warnings and errors go to standard error. */
export function printMessage(text: string): void {
  process.stderr.write(`${toPrintable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

interface PrintOptions {
  json?: boolean;
  baseUrl?: string;
  allowPath?: string[];
  questionnaire?: string[];
}

/** `directory` and `file` are the run's and its .persona file's, for the next step's command. */
export async function printReport(
  report: AnyReport,
  options: PrintOptions,
  directory?: string,
  file?: string,
): Promise<void> {
  if (options.json) return printJson({ ...report, folder: directory });
  const { renderTerminal } = await import('../report/terminal.ts');
  const document = (await import('../studies/documents.ts')).createReportDocument(report);
  const { isTTY, columns } = process.stdout;
  const color = isTTY && process.stdout.hasColors();
  const { nextStep } = document;
  const command =
    nextStep && directory !== undefined
      ? formatNextCommand(
          nextStep,
          options,
          directory,
          file ?? findStudyFile(directory, document.file),
        )
      : undefined;
  const text = renderTerminal(document, { color, width: columns || 100, command });
  process.stdout.write(`${text.trimEnd()}\n`);
}

/** A run's default directory is `persona-runs/NAME/TIME` beside its file. */
function findStudyFile(directory: string, name: string): string {
  const candidates = [join(directory, '../../..', name), name];
  return candidates.find((path) => existsSync(path)) ?? join('PATH_TO', name);
}

/** Repeats the options without which the command would ask another server or other questions. */
function formatNextCommand(
  step: NextStep,
  { baseUrl, allowPath = [], questionnaire }: PrintOptions,
  directory: string,
  file: string,
): string {
  const command = [...step.command];
  // A URL with a password or a query may hold a key.
  if (baseUrl && step.action !== 'showReplies')
    command.push('--base-url', /[@?]/.test(baseUrl) ? 'URL' : baseUrl);
  if (command[1] === PLACEHOLDERS.file) {
    if (questionnaire) command.push('--questionnaire', questionnaire.join());
    for (const path of allowPath)
      if (resolve(path) !== resolve(file)) command.push('--allow-path', path);
  }
  const paths = { directory: shortenPath(directory), file: shortenPath(file) };
  return formatCommand({ ...step, command }, paths, quoteArgument);
}

export function printProblems(problems: readonly Problem[]): void {
  for (const { place, ...problem } of problems) {
    printMessage(
      formatProblem({ ...problem, place: place && { ...place, file: shortenPath(place.file) } }),
    );
  }
}

export function printError(error: Error): void {
  const { message } = error;
  printProblems(error instanceof InputError ? error.problems : [{ severity: 'error', message }]);
}

export function shortenPath(path: string): string {
  return (isInside('.', path) && relative('.', path)) || path;
}

/** Shell-quotes `argument` for a suggested command. */
export function quoteArgument(argument: string): string {
  if (process.platform === 'win32')
    return /^[\w./\\:-]+$/.test(argument) ? argument : `"${argument}"`;
  return quotePosixArgument(argument);
}

/** Never overwrites `path`, which may have been edited: the error then ends with `advice`. */
export async function writeNewFile(
  path: string,
  content: string | Uint8Array,
  advice: string,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
    throw new InputError(`${path} exists. ${advice}`);
  });
}
