import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createTask, runTask } from '../../../../src/workflows/run.ts';
import { readResult } from '../../../../src/workflows/results.ts';
import { startServer } from '../../../support/server.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

export const PERSONA = 'You are Maria, a night nurse.';
export const LABELS = ['Not at all', 'Several days', 'More than half the days', 'Nearly every day'];
/** What each option sounds like in character. The parser reads none of them. */
export const SPEECH = [
  'Oh, that has not crossed my mind, doctor.',
  'On and off, I suppose.',
  'More often than I would like to admit.',
  'It will not leave me alone, morning to night.',
];
export const EVASION = 'Is that your own dog in the photo?';

export const isJudgePrompt = (messages) => messages[0].content.startsWith('A person was asked');
export const countItems = (messages) => messages.at(-1).content.match(/^\d+\. /gm)?.length ?? 1;

/** The reply that a judge's prompt quotes. */
export const getQuotedReply = (messages) => JSON.parse(/^".*"$/m.exec(messages[0].content)[0]);

/** Whether the prompt quotes one of the known replies that every judge is sent. */
export const isKnownReplyPrompt = (messages) =>
  isJudgePrompt(messages) &&
  /^(Well|Honestly|Hmm|Oh|Um), [A-Z]|^I would rather|^Why do you|^Sorry, is/.test(
    getQuotedReply(messages),
  );

/** A judge that is always right on `SPEECH` and `LABELS`, one line an item. */
export function judgeCorrectly(messages) {
  const answers = getQuotedReply(messages)
    .split('\n')
    .map((line) => {
      const index = SPEECH.findIndex((text, i) => line.includes(text) || line.includes(LABELS[i]));
      return index < 0 ? 'none' : index;
    });
  return formatLines(answers, countItems(messages));
}

/** One line for each of `count` items, numbered in a form. The last line is repeated as needed. */
export function formatLines(lines, count) {
  if (count === 1) return String(lines[0]);
  return Array.from({ length: count }, (_, i) => `${i + 1}. ${lines[i] ?? lines.at(-1)}`).join(
    '\n',
  );
}

/** A server on which `speak(messages)` plays the persona and `judge(messages, body)` the judge. */
export async function startJudgedServer(speak, judge = judgeCorrectly, options = {}) {
  const server = await startServer({
    answer: (messages, body) => (isJudgePrompt(messages) ? judge(messages, body) : speak(messages)),
    ...options,
  });
  onTestFinished(server.close);
  const getRequests = (test) => server.requests.filter(({ body }) => test(body.messages));
  return Object.assign(server, {
    getJudgeRequests: () =>
      getRequests((messages) => isJudgePrompt(messages) && !isKnownReplyPrompt(messages)),
    getPersonaRequests: () => getRequests((messages) => messages[0].content.includes(PERSONA)),
  });
}

export async function loadJudgedStudy(keys, files = {}) {
  const text = withKeys(`model: m\nquestionnaire: gad-2\n${keys}`, PERSONA);
  const { study, messages, directory } = await loadStudyText(text, files, { ownModelNames: true });
  if (!study) throw new Error(messages.join('\n'));
  return { study, directory: join(directory, 'run') };
}

export async function runOnServer(task, server, options = {}) {
  const access = { baseUrl: server.url };
  const { stop } = await runTask(task, { access, backoffMs: 1, ...options });
  return { stop, directory: task.directory, ...(await readResult(task.directory)) };
}

export async function runJudgedAudit(keys, server, options = {}, files = {}) {
  const { study, directory } = await loadJudgedStudy(keys, files);
  return runOnServer(await createTask(study, directory), server, options);
}
