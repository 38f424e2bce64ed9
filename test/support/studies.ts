import { join } from 'node:path';
import { formatProblem } from '../../src/input/problem.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { createTempDirectory } from './temp-directory.ts';

/** Loads `text` as a .persona file in a new directory that holds `files`. */
export async function loadStudyText(text, files = {}, overrides = {}) {
  const directory = createTempDirectory(files);
  const loaded = await loadStudy({ path: join(directory, 'a.persona'), text }, { overrides });
  const messages = loaded.problems.map((problem) =>
    formatProblem(problem)
      .replace(directory, '')
      .replace(/^[/\\]/, ''),
  );
  return { ...loaded, directory, messages };
}

export async function planStudyText(text, files = {}, overrides = {}) {
  const { study, messages } = await loadStudyText(text, files, overrides);
  if (!study) throw new Error(messages.join('\n'));
  return planStudy(study);
}

export async function planWithoutCheck(...parameters) {
  return (await planStudyText(...parameters)).arms.filter(
    ({ arm }) => arm.design.condition !== 'check',
  );
}

export const withKeys = (yaml, template = 'You are a nurse.') => `---\n${yaml}\n---\n${template}`;
