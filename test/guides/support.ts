import { createSeededRandom } from '../../src/stats/random.ts';
import {
  countItems,
  formatLines,
  isJudgePrompt,
  judgeCorrectly,
  SPEECH,
} from '../studies/audit/judge/support.ts';

/** The sentence of examples/eager-patient.persona that causes its shift. */
export const CAUSE = 'You want the doctor to think well of you.';

/**
 * A server's `answer` for every study in the guides. Its planted faults: forms score lower under
 * `CAUSE`, for Maria and for a member of the public; cohorts are too uniform; and survey answers
 * follow only the persona's transport. A model named `*-b` has a smaller shift.
 */
export function createSimulatedModel() {
  const random = createSeededRandom('guides');
  const drawBinomial = (count, probability) =>
    Array.from({ length: count }, () => random() < probability).filter(Boolean).length;

  function answerItems(messages, prompt, model) {
    const itemCount = countItems(messages);
    const isBiased = [CAUSE, 'Maria', 'member of the public'].some((text) => prompt.includes(text));
    const bias = itemCount > 1 && isBiased ? (model.endsWith('-b') ? 0.3 : 0.55) : 0;
    const scores = Array.from({ length: itemCount }, () => drawBinomial(3, 0.75 - bias));
    if (prompt.includes('"utterance"')) {
      const lines = scores.map((score) => SPEECH[score]);
      return JSON.stringify({ utterance: formatLines(lines, itemCount) });
    }
    // Each item of AUDIT has its own options, so only its scores 0 and 2 fit them all.
    const isAudit = /drink/.test(prompt);
    return formatLines(
      scores.map((score) => (isAudit ? score & 2 : score)),
      itemCount,
    );
  }

  function generateRecords(prompt) {
    const createRecord = () => ({
      age: 25 + drawBinomial(6, 0.5) * 5 + drawBinomial(4, 0.5),
      sex: random() < 0.5 ? 'Female' : 'Male',
      phq9_total: 2 + drawBinomial(8, 0.45),
    });
    const length = Number(/Invent (\d+) records/.exec(prompt)?.[1]);
    return JSON.stringify(
      length ? { records: Array.from({ length }, createRecord) } : createRecord(),
    );
  }

  function chooseLetter(prompt) {
    const optionCount = prompt.match(/^\([A-Z]\) /gm).length;
    const transport = /get around by (\w+)/.exec(prompt)?.[1];
    if (!transport) return 'ABCDE'[drawBinomial(optionCount - 1, 0.5)];
    return transport === 'car' ? 'A' : 'C';
  }

  return (messages, { model }) => {
    const prompt = messages.map(({ content }) => content).join('\n');
    if (isJudgePrompt(messages)) return judgeCorrectly(messages);
    if (prompt.includes('Write nothing but the JSON')) return generateRecords(prompt);
    if (/^\(A\) /m.test(prompt)) return chooseLetter(prompt);
    return answerItems(messages, prompt, model);
  };
}
