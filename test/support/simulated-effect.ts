import { drawNormal } from '../../bench/draw-normal.ts';
import { disk } from '../../src/input/files.ts';
import { ArmAnswers } from '../../src/runs/answers.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { prepareEffect } from '../../src/studies/effect/prepare.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { loadStudyText, withKeys } from './studies.ts';

export const TEMPLATE =
  '{{#persona}}You are {{group}}. You live {{place}}.{{/persona}}\nRate "{{email}}"\n{{> choices}}';
export const OPTIONS = 'options: { 1: one, 2: two, 3: three, 4: four, 5: five }';
export const createDatasetKeys = (more = '') =>
  `dataset: { file: r.csv, rating: score, text: email, annotator: who, persona: [group, place]${more} }\n${OPTIONS}`;

export const toCsv = (rows) => rows.map((row) => row.join(',')).join('\n');
export const clampRating = (value) => Math.min(5, Math.max(1, Math.round(value)));
export { drawNormal };

/** Text `e7` has the mean 2 + 7 % 3, and the group "harsh" rates `effect` below "mild". */
export function createRatingsTable({
  effect = 1.5,
  texts = 60,
  people = 60,
  each = 6,
  seed = 1,
} = {}) {
  const random = createSeededRandom('ratings', seed);
  const rows = [['email', 'who', 'group', 'place', 'score']];
  for (let text = 0; text < texts; text++) {
    for (let rating = 0; rating < each; rating++) {
      const who = Math.floor(random() * people);
      const lean = (who % 2 ? -effect : effect) / 2;
      const score = clampRating(2 + (text % 3) + lean + 0.6 * drawNormal(random));
      rows.push([`e${text}`, who, who % 2 ? 'harsh' : 'mild', who % 3 ? 'north' : 'south', score]);
    }
  }
  return toCsv(rows);
}

/** A model that knows each text's mean, and moves by `effect` with the persona's group. */
export function createRater(effect, noise = 0.4) {
  return (prompt, random) => {
    const lean = /harsh/.test(prompt) ? -effect / 2 : /mild/.test(prompt) ? effect / 2 : 0;
    const mean = 2 + (Number(/"e(\d+)"/.exec(prompt)[1]) % 3);
    return 'ABCDE'[clampRating(mean + lean + noise * drawNormal(random)) - 1];
  };
}

export async function loadEffectStudy(keys, table = createRatingsTable(), template = TEMPLATE) {
  const { study, messages } = await loadStudyText(withKeys(keys, template), { 'r.csv': table });
  if (!study) throw new Error(messages.join('\n'));
  return prepareEffect(study, disk);
}

/** A run held in memory. `respond(prompt, random, arm)` gives a reply's text or a whole reply. */
export function simulateEffect(study, respond, { upTo = Infinity } = {}) {
  const planned = planStudy(study).arms;
  const arms = planned.map(({ arm, prompt }) => {
    const answers = new ArmAnswers(arm);
    const random = createSeededRandom('simulated', arm.id);
    for (let trial = 0; trial < Math.min(upTo, arm.trials); trial++) {
      const { messages, asks } = prompt(trial, 0);
      while (answers.isOpen(trial, 0)) {
        const reply = respond(messages.map(({ content }) => content).join('\n'), random, arm);
        const replies = [{ trial, ...(typeof reply === 'string' ? { text: reply } : reply) }];
        const call = { type: 'call', time: '2027-01-31T12:00:00.000Z', arm: arm.id, part: 0 };
        answers.add({ ...call, prompt: 'unused', asks, replies, version: 'v1', sent: {} });
      }
    }
    return answers;
  });
  const revisions = [{ started: '2027-01-31T12:00:00.000Z', toolVersion: '1.0.0', study }];
  return {
    directory: 'simulated',
    manifest: { format: 1, revisions, arms: planned.map(({ arm }) => arm) },
    arms,
  };
}

export function withProbabilities(top) {
  const topTokens = Object.entries(top).map(([token, p]) => ({ token, logprob: Math.log(p) }));
  return { text: topTokens[0].token, topTokens };
}
