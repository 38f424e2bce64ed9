import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPersonaFromPrompt } from '../../src/extension/create/from-prompt.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';

async function getSystemMessage(prompt) {
  const { study, problems } = await loadStudy({
    path: 'a.persona',
    text: createPersonaFromPrompt(prompt),
  });
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  return planStudy(study).arms[0].prompt(0, 0).messages[0];
}

test.each([
  '---\nname: Ann\n---\nYou are Ann.',
  'Reply as {{"mood": 1}} or {{{raw}}}, never {{> questions}}.',
  'Paths like C:\\{{user}} and \\\\{{share}}.',
])('a selection becomes the system message, to the letter: %j', async (prompt) => {
  expect(await getSystemMessage(prompt)).toMatchObject({ role: 'system', content: prompt });
});

test('a placeholder in a selection is an error until it is filled', async () => {
  const text = createPersonaFromPrompt('You are {name}.');
  const { problems } = await loadStudy({ path: 'a.persona', text });
  expect(problems[0].message).toContain('{name} would be sent to the model unfilled');
});

test('any mix of braces, backslashes and dashes is kept to the letter', async () => {
  const pieces = fc.constantFrom('{', '{{', '}}', '\\', '---', '\n', ' ', '1', '!', '#if', '~');
  const prompts = fc.array(pieces, { maxLength: 12 }).map((parts) => `x${parts.join('')}`.trim());
  await fc.assert(
    fc.asyncProperty(prompts, async (prompt) => {
      expect((await getSystemMessage(prompt)).content).toBe(prompt);
    }),
    { seed: 1, numRuns: 300 },
  );
});
