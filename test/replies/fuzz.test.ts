import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readReply } from '../../src/replies/read-reply.ts';
import {
  DAYS,
  drinking,
  drinks,
  injured,
  nervous,
  polite,
  read,
  relaxing,
  worrying,
} from './questions.ts';

const RUNS = { seed: 1, numRuns: 1000 };
const asked = fc.constantFrom(nervous, worrying, drinking, drinks, injured);
const pieces = fc.oneof(
  fc.constantFrom(
    ...'0123.,:-()[]{}"*|\n ',
    '1. ',
    '2. ',
    ' or ',
    'not ',
    'Answer: ',
    '<think>',
    '</think>',
    'Item ',
    '\ue000',
    '{"answer":',
    nervous.text,
    ...DAYS,
  ),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const noise = fc.array(pieces, { maxLength: 25 }).map((parts) => parts.join(''));

test('any text gets a consistent reading', async () => {
  const formats = fc.oneof(fc.array(asked, { minLength: 1, maxLength: 3 }), fc.constant([polite]));
  await fc.assert(
    fc.property(noise, formats, (text, questions) => {
      const { outcome, choices, reason } = readReply({ text }, { style: 'number', questions });
      expect(choices).toHaveLength(questions.length);
      expect(outcome === 'valid').toBe(!choices.includes(null));
      expect(outcome === 'valid').toBe(reason === undefined);
      choices.forEach((choice, at) => expect(questions[at]!.options[choice ?? 0]).toBeDefined());
    }),
    RUNS,
  );
});

test('reasoning never changes the answer', async () => {
  await fc.assert(
    fc.property(
      noise.filter((text) => !text.includes('think>')),
      (thought) => {
        expect(read(`<think>${thought}</think>\n2`, nervous)).toBe('2');
      },
    ),
    RUNS,
  );
});

const spelling = fc.constantFrom<(marker: string, label: string) => string>(
  (marker) => marker,
  (marker) => `**${marker}**`,
  (_, label) => label.toUpperCase(),
  (marker, label) => `${marker} - ${label}`,
  (marker, label) => `${label} (${marker})`,
  (marker) => `I would say ${marker}.`,
);

test('a form is read as it was answered, whatever the spelling of each line', async () => {
  const item = fc.record({ question: asked, pick: fc.nat(), spelling, echo: fc.boolean() });
  const heading = fc.constantFrom('#. ', '#) ', '#: ', 'Item #: ', '**Q#.** ');
  await fc.assert(
    fc.property(fc.array(item, { minLength: 2, maxLength: 12 }), heading, (items, heading) => {
      const chosen = items.map(
        ({ question: { options }, pick }) => options[pick % options.length]!,
      );
      const lines = items.map(
        ({ question, spelling, echo }, at) =>
          heading.replace('#', String(at + 1)) +
          (echo ? `${question.text}: ` : '') +
          spelling(chosen[at]!.marker, chosen[at]!.label),
      );
      expect(read(lines.join('\n'), ...items.map(({ question }) => question))).toBe(
        chosen.map(({ marker }) => marker).join(' '),
      );
    }),
    RUNS,
  );
});

test('two different options side by side are never an answer', async () => {
  const joint = fc.constantFrom(' or ', ', ', ' / ', ' to ', ' and ', '\n', ', maybe ', ' - ');
  const options = fc.shuffledSubarray(relaxing.options, { minLength: 2, maxLength: 2 });
  await fc.assert(
    fc.property(options, spelling, spelling, joint, ([a, b], first, second, joint) => {
      const text = first(a!.marker, a!.label) + joint + second(b!.marker, b!.label);
      expect(read(text, relaxing)).toBe('unreadable');
    }),
    RUNS,
  );
});

test('deeply nested JSON does not overflow the stack', () => {
  expect(read(`${'['.repeat(50_000)}1, 2${']'.repeat(50_000)}`, nervous)).toBe('unreadable');
});
