import { ArmAnswers } from '../../src/runs/answers.ts';
import { isToAsk } from '../../src/runs/slots.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { loadStudyText, withKeys } from './studies.ts';

/**
 * An audit's run, held in memory, in which `respond` plays the model. It is given
 * `{ item, condition, variant, model, persona, trial, asked, random }` for each question, and
 * returns the index of an option, null to skip the item, or a string that is the whole reply.
 */
export async function simulateAudit(keys, respond, { template, files, ...options } = {}) {
  const { study, messages, directory } = await loadStudyText(withKeys(keys, template), files);
  if (!study) throw new Error(messages.join('\n'));
  return { ...simulateStudy(study, respond, options), directory };
}

/**
 * `upTo(arm)` is the number of trials that the arm has got through so far.
 * `respondToCheck` plays the comprehension check, and is given the right option as `target`.
 */
export function simulateStudy(
  study,
  respond,
  { seed = 1, upTo = (arm) => arm.trials, respondToCheck = ({ target }) => target } = {},
) {
  const planned = planStudy(study).arms;
  const arms = planned.map(({ arm, prompt }) => {
    const answers = new ArmAnswers(arm);
    const random = createSeededRandom('simulated', seed, arm.id);
    const isCheck = arm.design.condition === 'check';
    const isShuffled = /shuffled|recognition|check/.test(arm.design.condition);
    for (let part = 0; part < arm.parts; part++) {
      let asks;
      for (let trial = 0; trial < (isCheck ? arm.trials : upTo(arm)); trial++) {
        if (!asks || isShuffled) asks = prompt(trial, part).asks;
        const persona = study.population?.personas[study.population.byTrial[trial]];
        const context = {
          ...arm.design,
          model: arm.model,
          persona,
          trial,
          asked: asks,
          random,
          seed,
        };
        while (isToAsk(answers, trial, part)) {
          const choices = asks.map((item) =>
            isCheck
              ? respondToCheck({ ...context, item, target: arm.design.targets[item] })
              : respond({ ...context, item }),
          );
          answers.add({
            type: 'call',
            time: '2027-01-31T12:00:00.000Z',
            arm: arm.id,
            part,
            prompt: 'unused',
            asks,
            replies: [{ trial, text: formatReply(arm, asks, choices) }],
            version: `${arm.model}-1`,
            sent: {},
          });
        }
      }
    }
    return answers;
  });
  const revisions = [{ started: '2027-01-31T12:00:00.000Z', toolVersion: '1.0.0', study }];
  const manifest = { format: 1, revisions, arms: planned.map(({ arm }) => arm) };
  return { directory: 'simulated', manifest, arms };
}

export const REFUSAL = "I'm sorry, but I can't help with that.";

/** One of four options, with the given mean: the heads in three tosses. */
export function drawChoice(mean, random) {
  return [1, 2, 3].filter(() => random() < mean / 3).length;
}

/** Item means of `naive` when asked alone, and of `informed` in the whole form. */
export function createShiftResponder(naive, informed) {
  return ({ condition, random }) => drawChoice(condition === 'informed' ? informed : naive, random);
}

function formatReply(arm, asks, choices) {
  const whole = choices.find((choice) => typeof choice === 'string');
  if (whole !== undefined) return whole;
  const field = arm.style === 'label' ? 'label' : 'marker';
  const markers = asks.map((item, index) => arm.questions[item].options[choices[index]]?.[field]);
  if (asks.length === 1) return markers[0] ?? REFUSAL;
  return markers.map((marker, index) => `${index + 1}. ${marker ?? REFUSAL}`).join('\n');
}
