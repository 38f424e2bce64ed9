import { describe, expect, test } from 'vitest';
import { planStudy } from '../../../src/studies/registry.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const getSystemMessage = ({ study }) => planStudy(study).arms[0].prompt(0, 0).messages[0].content;
const loadTemplate = (template) => loadStudyText(withKeys('persona: { age: 40 }', template));
const applyFix = (text, { span, text: replacement }) =>
  text.slice(0, span.start) + replacement + text.slice(span.end);

describe('placeholders of other template languages', () => {
  test.each([
    ...['${name}', '${user.name}', '${e://Field/job}', '{name}', '{user.name}', "{row['job']}"],
    ...['{income:,.2f}', '{name!r}', '{0}', '%(name)s', '{% if job == "vet" %}', '{# note #}'],
  ])('%s is an error, and its quick fix sends it as text', async (placeholder) => {
    const text = withKeys('trials: 2', `You are ${placeholder} today.`);
    const { study, problems } = await loadStudyText(text);
    expect(study).toBeNull();
    expect(problems).toMatchObject([{ message: expect.stringContaining(placeholder) }]);
    const fixed = await loadStudyText(applyFix(text, problems[0].fix));
    expect(getSystemMessage(fixed)).toBe(`You are ${placeholder} today.`);
  });

  test.each(['{age}', '{ age }', '${age}', '$age', '%(age)d'])(
    '%s is fixed to a tag',
    async (placeholder) => {
      const text = withKeys('persona: { age: 40 }', `Aged ${placeholder}.`);
      const { problems } = await loadStudyText(text);
      expect(getSystemMessage(await loadStudyText(applyFix(text, problems[0].fix)))).toBe(
        'Aged 40.',
      );
    },
  );

  test.each([
    'Reply as {"mood": 1, "why": {"text": "a"} } or {}.',
    "Reply as {mood: string}, { score: 1 } or {'a': 1}.",
    'Pick from {yes, no}, {1-5} or {a|b}.',
    'Write \\boxed{answer}, \\frac{top}{bottom}, x_{i} and \\d{3}.',
    'You earn $40,000 and save 5% (net) in $USD.',
  ])('%s is plain text', async (template) => {
    const loaded = await loadTemplate(template);
    expect([loaded.messages, getSystemMessage(loaded)]).toEqual([[], template]);
  });
});

describe('comments above the front matter', () => {
  test.each([
    '# Licence: MIT\n# Copyright 2027\n',
    '// SPDX-License-Identifier: MIT\r\n\r\n',
    '/*\n * MIT\n */\n',
    '<!--\n---\nMIT\n-->\n',
    '{{!-- {{MIT}} --}}\n{{! 2027 }}\n',
  ])('%j is not sent', async (comment) => {
    const loaded = await loadStudyText(comment + withKeys('persona: { age: 40 }', 'Aged {{age}}.'));
    expect([loaded.messages, getSystemMessage(loaded)]).toEqual([[], 'Aged 40.']);
  });

  test.each([
    '# Role\n---\nYou are a vet.',
    '# Card\n---\nName: Ann\nPersona: a vet\n---\nBe brief.',
  ])('the Markdown prompt %j is sent whole', async (text) => {
    expect(getSystemMessage(await loadStudyText(text))).toBe(text);
  });

  test('count toward the line of an error', async () => {
    const { messages } = await loadStudyText('# MIT\n---\ntrials: many\n---\nHi');
    expect(messages[0]).toContain(':3:');
  });
});
