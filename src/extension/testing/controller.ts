import * as vscode from 'vscode';
import type { ExtensionServices } from '../services.ts';
import { findPersonaFiles, watchPersonaFiles } from '../persona-files.ts';
import type { TestResults } from './test-results.ts';

/**
 * Lists each file's `expect` in the Testing view. Files are read once that view asks, and the
 * profile does not support continuous runs, so saving a file never calls a model.
 */
export function registerTesting(services: ExtensionServices): vscode.Disposable {
  const controller = vscode.tests.createTestController('personaLab', 'Persona Lab');
  let watcher: vscode.Disposable | undefined;
  let results: Promise<TestResults> | undefined;

  const getResults = (): Promise<TestResults> =>
    (results ??= import('./test-results.ts').then(
      ({ TestResults }) => new TestResults(services, controller),
    ));
  const refresh = async (file: string): Promise<void> => (await getResults()).refresh(file);
  controller.resolveHandler = controller.refreshHandler = async () => {
    watcher ??= vscode.Disposable.from(
      watchPersonaFiles(({ fsPath }) => refresh(fsPath), { edits: true }),
      services.statuses.onDidInvalidate(refresh),
    );
    for (const file of await findPersonaFiles()) await refresh(file);
  };
  controller.createRunProfile('Run Audit', vscode.TestRunProfileKind.Run, async (request, token) =>
    (await getResults()).runTests(request, token),
  );
  return vscode.Disposable.from(controller, { dispose: () => void watcher?.dispose() });
}
