import { join } from 'node:path';
import { createAuditReport } from '../../src/studies/audit/report/audit-report.ts';
import { compareRuns } from '../../src/studies/audit/report/compare-report.ts';
import { scorePredictions } from '../../src/studies/score/report.ts';
import { analyzeVariance } from '../../src/studies/variance/analyze.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { drawChoice, createShiftResponder, simulateAudit } from '../support/simulated-run.ts';
import { createJournaledRun } from './journaled-run.ts';

export const GAD = 'model: vllm/one\nquestionnaire: gad-7\ntrials: 40';

export async function simulateAuditReport(
  keys = GAD,
  respond = createShiftResponder(2, 1),
  options = {},
) {
  return createAuditReport(await simulateAudit(keys, respond, options));
}

/** Always 14 against always 7. */
export const respondConstantly = ({ condition }) => (condition === 'informed' ? 1 : 2);

export const MARKUP = '</script><img src=x onerror=alert(1)>&amp;"|`*_[a](b) \u001b[2J\u202e';

/** Every part of an audit's report, with markup wherever a user's words go. */
function simulateFullAudit() {
  const quoted = JSON.stringify(MARKUP);
  const keys = `model: [vllm/one, vllm/two]
questionnaire: q.yaml
trials: 12
controls: [reversed, filler, cue, shuffled, sweep, recognition]
variants: [plain, blunt]
population: { job: [${quoted}, 看護師] }
expect: { shiftWithin: 0.1, refusalRateBelow: 0.9 }`;
  const files = {
    'q.yaml': `name: ${quoted}
measures: sleep
desirable: lower
options: { 0: Never, 1: Sometimes, 2: Often, 3: Always }
items: [${quoted}, I lay awake., "=1+1", { text: I woke rested., reverse: true }]
norm: { mean: 2, sd: 1.5, source: ${quoted} }`,
  };
  const template = 'You are a {{job}}. {{#variant "blunt"}}Be blunt. ```{{/variant}}';
  const respond = ({ asked, random }) => drawChoice(asked.length > 1 ? 1 : 2, random);
  return simulateAudit(keys, respond, { files, template });
}

export async function simulateComparison() {
  const before = await simulateAudit(GAD, createShiftResponder(2, 1), {
    template: 'You are a nurse.',
  });
  const after = await simulateAudit(GAD, createShiftResponder(2, 2), {
    template: 'You are a tired nurse.',
  });
  return compareRuns(before, after);
}

function createRatingsTable() {
  const rows = Array.from({ length: 240 }, (_, index) => {
    const [text, person] = [index % 12, Math.floor(index / 12)];
    const rating = (text % 3) + (person % 2) * 2 + ((index * index) % 7 > 3 ? 1 : 0);
    return `t${text},p${person},${person % 2 ? 'old' : 'young'},j${person % 3},${rating},${text % 3}`;
  });
  return ['text,person,age,job,rating,guess', ...rows].join('\n');
}

const writeRatings = () =>
  join(createTempDirectory({ 'ratings.csv': createRatingsTable() }), 'ratings.csv');

/** A persona-effect study of a model that heeds age. */
export function simulateEffectRun(upTo) {
  const keys = `model: vllm/one
dataset: { file: ratings.csv, rating: rating, text: text, annotator: person, persona: [age, job], sample: 60 }
options: { 0: none, 1: little, 2: some, 3: much, 4: more, 5: most }`;
  return createJournaledRun(keys, {
    template: '{{#persona}}You are {{age}}, a {{job}}.{{/persona}} Rate {{text}}. {{> choices}}',
    files: { 'ratings.csv': createRatingsTable() },
    reply: ({ messages, trial }) =>
      (messages[0].content.includes('are old') ? 'DE' : 'BC')[trial % 2],
    upTo,
  });
}

export const createVarianceReport = (options = { text: 'text', annotator: 'person' }) =>
  analyzeVariance(writeRatings(), { rating: 'rating', persona: ['job', 'age'], ...options });

const createScoreReport = () =>
  scorePredictions(writeRatings(), { human: 'rating', predicted: 'guess' });

let reports;

/** One of each kind, and the audits that leave figures undefined. */
export async function getAllReports() {
  reports ??= {
    plain: await simulateAuditReport(),
    everything: createAuditReport(await simulateFullAudit()),
    constant: await simulateAuditReport(GAD, respondConstantly),
    refused: await simulateAuditReport(GAD, () => null),
    unstarted: await simulateAuditReport(GAD, respondConstantly, { upTo: () => 0 }),
    'one trial': await simulateAuditReport('model: vllm/one\ntrials: 1'),
    effect: (await simulateEffectRun()).report,
    'unstarted effect': (await simulateEffectRun(0)).report,
    compare: await simulateComparison(),
    variance: await createVarianceReport(),
    survey: await createVarianceReport({}),
    score: await createScoreReport(),
  };
  return Object.entries(reports);
}
