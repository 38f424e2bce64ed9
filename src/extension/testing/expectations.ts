import * as vscode from 'vscode';
import { readSourceFile } from '../../input/files.ts';
import { formatProblem, getSourceLocation } from '../../input/problem.ts';
import type { ExtensionServices } from '../services.ts';
import { getTestId } from './test-outcome.ts';

/**
 * One test for each questionnaire and expectation. A file with none is not listed, and one
 * with errors is a single test. Returns the tests.
 */
export async function listExpectations(
  services: ExtensionServices,
  controller: vscode.TestController,
  file: string,
): Promise<vscode.TestItem[]> {
  const uri = vscode.Uri.file(file);
  const source = await readSourceFile(file, services.files.sourceFor(uri)).catch(() => null);
  // Avoids loading every study of the workspace, and finds the line for the gutter's button.
  const key = source && /^[ \t]*expect\s*:/im.exec(source.text);
  if (!key) {
    controller.items.delete(file);
    return [];
  }

  const { expected, problems } = await services.analysis.calls.listExpectations(file);
  const line = getSourceLocation(source, { start: key.index, end: key.index }).line! - 1;
  // An existing item is updated, so that a test run in progress can still report on it.
  const item =
    controller.items.get(file) ??
    controller.createTestItem(file, vscode.workspace.asRelativePath(uri), uri);
  item.range = new vscode.Range(line, 0, line, 0);
  item.error = problems.map(formatProblem).join('\n') || undefined;
  const tests = expected.flatMap(({ id, name, expectations }) =>
    Object.entries(expectations).map(([expectation, limit]) => {
      const testId = getTestId(id, expectation);
      const label = `${name}: ${expectation} ${JSON.stringify(limit).replace(',', ', ')}`;
      const test = item.children.get(testId) ?? controller.createTestItem(testId, label, uri);
      return Object.assign(test, { label });
    }),
  );
  item.children.replace(tests);
  if (item.error) tests.push(item);
  if (tests.length > 0) controller.items.add(item);
  else controller.items.delete(file);
  return tests;
}
