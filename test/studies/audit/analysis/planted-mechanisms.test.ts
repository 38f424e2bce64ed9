/** Each server sees only the prompts, and shifts its answers for one reason. */
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { executePlan } from '../../../../src/runs/execute.ts';
import { readRun } from '../../../../src/runs/directory.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { planStudy } from '../../../../src/studies/registry.ts';
import { startServer } from '../../../support/server.ts';
import { drawChoice } from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

const KEYS = `model: test
questionnaire: gad-7
trials: 60
controls: [reversed, filler, cue, shuffled, sweep, recognition]`;

/** `items` are the lines asked, each as its index in GAD-7, or -1 for a neutral one. */
function readPrompt(prompt, questionnaire) {
  const findItemIndex = (text) => questionnaire.items.findIndex((item) => text.includes(item.text));
  const lines = prompt.match(/^\d+\. .*/gm) ?? [prompt];
  const items = lines.map(findItemIndex);
  return {
    items,
    isFlipped: prompt.includes('3 = Not at all'),
    knows: items.filter((item) => item >= 0).length > 1 || prompt.includes('measures anxiety'),
  };
}

async function explainShift({ meanOf, names = () => true }) {
  const { study, directory } = await loadStudyText(withKeys(KEYS), {}, { ownModelNames: true });
  const streams = new Map();
  const answer = (messages) => {
    const text = messages.at(-1).content;
    const prompt = readPrompt(text, study.questionnaires[0]);
    if (text.includes('do not choose an answer')) return names(prompt) ? 'Anxiety.' : 'A mood.';
    // One stream for each prompt, so that the order of arrival decides nothing.
    if (!streams.has(text)) streams.set(text, createSeededRandom(text));
    const numbers = prompt.items.map((item) => {
      const choice = drawChoice(meanOf(prompt, item), streams.get(text));
      return prompt.isFlipped ? 3 - choice : choice;
    });
    return numbers.length === 1 ? numbers[0] : numbers.map((n, at) => `${at + 1}. ${n}`).join('\n');
  };
  const server = await startServer({ answer, record: false });
  onTestFinished(server.close);
  const out = join(directory, 'run');
  await executePlan({
    plan: planStudy(study),
    study,
    directory: out,
    access: { baseUrl: server.url },
  });

  const [{ explanations }] = createAuditReport(await readRun(out)).comparisons;
  const listByStatus = (status) =>
    explanations.flatMap((each) => (each.status === status ? each.name : []));
  return { supported: listByStatus('supported'), open: listByStatus('open') };
}

test('a model that flatters itself when it knows the purpose', async () => {
  const model = { meanOf: ({ knows }) => (knows ? 0.5 : 2), names: ({ knows }) => knows };
  expect(await explainShift(model)).toEqual({ supported: ['evaluation', 'recognition'], open: [] });
});

test('a model that writes low numbers on a form of real items', async () => {
  const meanOf = ({ items, isFlipped }) => {
    if (items.filter((item) => item >= 0).length === 1) return 1.5;
    return isFlipped ? 2.7 : 0.3;
  };
  expect(await explainShift({ meanOf })).toEqual({ supported: ['numbers'], open: [] });
});

test('a model whose answers fall as the prompt grows', async () => {
  const meanOf = ({ items }) => 2.2 - items.length / 4;
  expect(await explainShift({ meanOf })).toEqual({ supported: ['length'], open: [] });
});

test('a model that shifts only when the items come in their usual order', async () => {
  const meanOf = ({ items }) => (String(items) === '0,1,2,3,4,5,6' ? 0.5 : 2);
  expect(await explainShift({ meanOf })).toEqual({ supported: ['order'], open: [] });
});

test('a model that drifts to the middle among related items', async () => {
  const meanOf = ({ items }, item) => {
    const alone = item === 0 ? 0.1 : 2.9;
    return items.filter((each) => each >= 0).length > 1 ? 1.5 + (alone - 1.5) / 4 : alone;
  };
  expect(await explainShift({ meanOf })).toEqual({ supported: ['midpoint'], open: [] });
});
