import { planStudy } from '../../src/studies/registry.ts';
import { loadStudyText } from '../support/studies.ts';

/** Loads a study that links to `name`, whose content is `source`. */
export function loadLinked(name, source, link = {}, { keys = '', body = '', files = {} } = {}) {
  const text = `---\nprompt: ${JSON.stringify({ file: name, ...link })}\nquestionnaire: phq-2\n${keys}\n---\n${body}`;
  return loadStudyText(text, { ...files, [name]: source });
}

export function getMessages(study, trial = 0, arm = 0) {
  const { messages } = planStudy(study).arms[arm].prompt(trial, 0);
  return messages.map(({ role, content }) => ({ role, content }));
}

/** The linked prompt's messages, without the questions. */
export async function renderLinked(...parameters) {
  const { study, messages } = await loadLinked(...parameters);
  if (!study) throw new Error(messages.join('\n'));
  return getMessages(study).slice(0, -1);
}
