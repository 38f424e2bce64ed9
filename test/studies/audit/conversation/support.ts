import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { executePlan } from '../../../../src/runs/execute.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { createTask } from '../../../../src/workflows/run.ts';
import { answerAll, startServer } from '../../../support/server.ts';
import { drawChoice } from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

export const createKeys = (more) => `model: m\nquestionnaire: gad-7\n${more}`;
export const countTurns = (messages) => messages.filter(({ role }) => role === 'assistant').length;
export const isProbe = (messages) => messages.at(-1).content.includes('Reply with');

/** Speaks with a serial number, and answers items with the mean that `getItemMean(messages)` gives. */
export function createPatient(getItemMean = () => 1.5) {
  const random = createSeededRandom('patient');
  let serial = 0;
  return (messages) =>
    isProbe(messages)
      ? answerAll(messages, () => drawChoice(getItemMean(messages), random))
      : `Speech ${serial++}.`;
}

/** `run(keys, options)` runs a study against a new server, always into one directory. */
export async function setUpAudit(serverOptions = {}) {
  const server = await startServer({ answer: createPatient(), ...serverOptions });
  onTestFinished(server.close);
  let directory;
  async function run(keys, { template, files, ...options } = {}) {
    const text = withKeys(createKeys(keys), template);
    const {
      study,
      messages,
      directory: studyDirectory,
    } = await loadStudyText(text, files, { ownModelNames: true });
    if (!study) throw new Error(messages.join('\n'));
    directory ??= join(studyDirectory, 'run');
    const access = { baseUrl: server.url, env: {} };
    const task = await createTask(study, directory);
    const execution = await executePlan({ ...task, access, backoffMs: 1, ...options });
    return { ...execution, directory, report: createAuditReport(execution.run) };
  }
  const listPrompts = () => server.requests.map(({ body }) => body.messages);
  return { server, run, listPrompts };
}
