import { formatProblem } from '../../src/input/problem.ts';
import { loadQuestionnaire, type QuestionnaireReference } from '../../src/questionnaires/load.ts';

/** Loads a reference whose file, if it has one, holds `content`. */
export async function loadFromMemory(
  reference: QuestionnaireReference,
  content: string | Uint8Array = '',
) {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  const files = { read: async () => bytes };
  const { questionnaire, problems } = await loadQuestionnaire(reference, { directory: '.', files });
  return { questionnaire: questionnaire!, problems, said: problems.map(formatProblem).join('\n') };
}

export const formatOptions = (options: { value: number; label: string }[]) =>
  options.map(({ value, label }) => `${value} ${label}`.trim());
