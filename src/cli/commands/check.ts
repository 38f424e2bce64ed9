import { InputError, type Problem } from '../../input/problem.ts';
import { hasErrors } from '../../studies/common/load-context.ts';
import { formatQuantity } from '../../report/format.ts';
import { createProjectFiles, loadStudyFile } from '../../workflows/study-file.ts';
import { EXIT, type ExitStatus } from '../exit.ts';
import { printProblems, printResult, printJson, shortenPath } from '../output.ts';
import { findPersonaFiles } from '../persona-files.ts';

export async function checkFiles(
  paths: string[],
  options: { json?: boolean; allowPath?: string[] },
): Promise<ExitStatus> {
  const files = (await findPersonaFiles(paths.length ? paths : ['.'])).map(({ path }) => path);
  const allProblems: Problem[] = [];
  for (const file of files) {
    const problems = await findProblems(file, options.allowPath);
    allProblems.push(...problems);
    if (options.json) continue;
    printProblems(problems);
    if (hasErrors(problems)) continue;
    const warnings = problems.length ? `, with ${formatQuantity(problems.length, 'warning')}` : '';
    printResult(`${shortenPath(file)}: ready to run${warnings}.`);
  }
  if (options.json)
    printJson({ valid: !hasErrors(allProblems), files, problems: allProblems.map(flattenProblem) });
  return hasErrors(allProblems) ? EXIT.badInput : EXIT.done;
}

async function findProblems(file: string, allowedPaths?: string[]): Promise<Problem[]> {
  try {
    const files = await createProjectFiles(file, { allowedPaths });
    return (await loadStudyFile(file, files)).problems;
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}

function flattenProblem({ severity, message, place }: Problem): object {
  const { file = null, line = null, column = null } = place ?? {};
  return { severity, message, file, line, column };
}
