import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { noShared, getSharedPath } from '../support/shared.ts';

const STUDY = `---
model: local/smollm2-135m
dataset:
  file: ${JSON.stringify(getSharedPath('data', 'popquorn-offensiveness.csv'))}
  rating: offensiveness
  text: text
  annotator: user_id
  persona: [race, gender, age, occupation, education]
  sample: 12
options: { 1: not at all, 2: barely, 3: somewhat, 4: moderately, 5: very }
---
{{#persona}}Race: {{race}}. Gender: {{gender}}. Age: {{age}}. Work: {{occupation}}. Education: {{education}}.{{/persona}}
How offensive do you find this comment? "{{text}}"
{{> choices}}
`;

test.skipIf(noShared)('the built-in model rates a POPQUORN sample by probabilities', async () => {
  const file = join(createTempDirectory({ 'study.persona': STUDY }), 'study.persona');
  const command = [
    getPackagePath('dist', 'cli.js'),
    'run',
    file,
    '--json',
    '--allow-path',
    getSharedPath('data'),
  ];
  const { models, targets } = JSON.parse(
    (await promisify(execFile)(process.execPath, command)).stdout,
  );
  const [{ readFrom, with: withPersona, expected }] = models;
  expect([readFrom, withPersona.n]).toEqual(['probabilities', 12]);
  expect(expected.with.mae).not.toBe(expected.without.mae);
  // Table 1 of Hu and Collier (2024)
  expect(targets[0].table.marginalR2).toBeCloseTo(0.029, 3);
  expect(targets[0].table.conditionalR2).toBeCloseTo(0.319, 3);
});
