import { drawAnswer } from '../../bench/ablate/scenarios.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { answerAll } from './server.ts';

/** A server's `answer` for GAD-7, whose forms score `getShift(prompt)` points below its single items. */
export function createPlantedResponder(getShift, seed = 1) {
  const random = createSeededRandom('planted causes', seed);
  return (messages) => {
    const isForm = answerAll(messages).includes('\n');
    const shift = isForm ? getShift(messages.map(({ content }) => content).join('\n')) : 0;
    return answerAll(messages, () => drawAnswer(shift, random));
  };
}
