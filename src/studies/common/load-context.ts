import type { FileSource } from '../../input/files.ts';
import { InputError, type Problem } from '../../input/problem.ts';
import type { YamlSource } from '../../input/yaml.ts';
import type { Reference } from '../../persona/load-template.ts';

/** Choices made outside the file, which override its own. */
export interface Overrides {
  models?: string[];
  /** The models are a `--base-url` server's own names, with no provider. */
  ownModelNames?: boolean;
  /** Built-in ids, or paths from the working directory. */
  questionnaires?: string[];
  trials?: number | 'auto' | { auto: true; max?: number };
  /** Added to the file's. */
  controls?: string[];
}

/** What each step of loading a file reads from and adds to. */
export interface LoadContext {
  yaml: YamlSource;
  /** The .persona file's directory, which its references start from. */
  directory: string;
  files: FileSource;
  overrides: Overrides;
  problems: Problem[];
  references: Reference[];
}

/** Runs a step and keeps its errors, so that one pass reports the errors of every step. */
export async function collectErrors<Result>(
  { problems }: Pick<LoadContext, 'problems'>,
  step: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

export function hasErrors(problems: readonly Problem[]): boolean {
  return problems.some(({ severity }) => severity === 'error');
}
