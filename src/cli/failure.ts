import { InputError } from '../input/problem.ts';
import { ModelError } from '../models/errors.ts';
import { EXIT, type ExitStatus } from './exit.ts';
import { printMessage, printError } from './output.ts';

/** Never status 1, which a script would take for an expectation that was not met. */
export function reportFailure(error: unknown): ExitStatus {
  const isFileSystemError = error instanceof Error && 'syscall' in error;
  if (error instanceof InputError || error instanceof ModelError || isFileSystemError) {
    printError(error);
    return EXIT.badInput;
  }
  printMessage(error instanceof Error && error.stack ? error.stack : String(error));
  printMessage(
    'This is a bug in Persona Lab. Any answers so far are kept, and the run can be resumed.',
  );
  return EXIT.stopped;
}
