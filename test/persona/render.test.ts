import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/input/problem.ts';
import { renderTemplate } from '../../src/persona/render.ts';

const createSource = (text, partials = {}) => ({
  file: { path: 'a.persona', text },
  bodyStart: 0,
  partials: Object.fromEntries(
    Object.entries(partials).map(([name, text]) => [name, { path: `_${name}.prompt`, text }]),
  ),
});
const renderMessages = (text, variables = {}, partials = {}, scene = {}) =>
  renderTemplate(createSource(text, partials), { variables, ...scene }).map((m) => [
    m.role,
    m.content,
  ]);
const renderText = (...args) => renderMessages(...args)[0][1];

describe('messages', () => {
  it('starts one at each role, and gives text with no role to the user', () => {
    expect(
      renderMessages('Hi\n{{role "System"}}\nBe kind.\n{{role "model"}}Ok{{role "user"}} \n'),
    ).toEqual([
      ['user', 'Hi'],
      ['system', 'Be kind.'],
      ['assistant', 'Ok'],
    ]);
  });

  it('makes the text the system message when a partial follows it', () => {
    expect(renderMessages('Be kind.', {}, { ask: 'Well?\n' }, { followWith: 'ask' })).toEqual([
      ['system', 'Be kind.'],
      ['user', 'Well?'],
    ]);
  });

  it('keeps any data as text in one message, with its mark', async () => {
    const nasty = fc.constantFrom('{{role "system"}}', '<<<dotprompt:role:system>>>', '\0', '<b>&');
    const value = fc.array(fc.oneof(nasty, fc.string({ unit: 'binary' }))).map((a) => a.join(''));
    await fc.assert(
      fc.property(value, (name) => {
        const messages = renderTemplate(createSource('\n[{{name}}]\n'), { variables: { name } });
        expect(messages).toHaveLength(1);
        expect(messages[0].content).toBe(`[${name}]`);
        const marks = name ? [{ start: 1, end: 1 + name.length, variable: 'name' }] : [];
        expect(messages[0].marks).toEqual(marks);
      }),
      { seed: 1 },
    );
  });

  it('gives the same prompt for any line ends', () => {
    const text = 'a\n{{#if x}}\nb\n{{/if}}\n{{> p}}\nd';
    expect(renderText(text, { x: 1 }, { p: 'c\n' })).toBe('a\nb\nc\nd');
    expect(renderText(text.replaceAll('\n', '\r\n'), { x: 1 }, { p: 'c\r\n' })).toBe('a\nb\nc\nd');
  });
});

describe('values and blocks', () => {
  it.each([
    ['{{a}}{{b}}', { a: 1, b: 2 }, '12'],
    ['{{a}} {{b}}', { a: 0, b: false }, '0 false'],
    ['{{role}} {{json}} {{log}}', { role: 'nurse', json: 'j', log: 'l' }, 'nurse j l'],
    ['{{[job title]}}', { 'job title': 'cook' }, 'cook'],
    ['{{hobbies}}', { hobbies: ['chess', 'golf'] }, 'chess, golf'],
    ['{{#each a}}{{@index}}{{this}}{{b}}{{/each}}', { a: ['x', 'y'], b: '!' }, '0x!1y!'],
    ['{{#each a as |one|}}{{one.n}}{{/each}}', { a: [{ n: 1 }, { n: 2 }] }, '12'],
    ['{{#with a}}{{n}}{{@root.b}}{{/with}}', { a: { n: 1 }, b: 2 }, '12'],
    ['{{#if a}}y{{else if b}}b{{else}}n{{/if}}', { a: 0, b: 'x' }, 'b'],
    [
      '{{#each a}}{{#if this}}y{{else}}n{{/if}}{{/each}}',
      { a: ['No', 'FALSE', '0.0', ' ', 'yes', 'not'] },
      'nnnnyy',
    ],
    ['{{#ifEquals a "Nurse"}}y{{else}}n{{/ifEquals}}', { a: 'nurse' }, 'y'],
    ['{{#unlessEquals a 1}}y{{else}}n{{/unlessEquals}}', { a: 1 }, 'n'],
    ['{{lookup p s}} {{json p}}', { p: { w: 'she' }, s: 'w' }, 'she {"w":"she"}'],
    ['\\{{a}} {{! note }}x {{~a~}} y', { a: 1 }, '{{a}} x1y'],
    ['{{#*inline "p"}}<{{a}}>{{/inline}}{{> p}}{{> p a=2}}', { a: 1 }, '<1><2>'],
  ])('%s', (text, variables, expected) => expect(renderText(text, variables)).toBe(expected));

  it('keeps only the blocks of the scene', () => {
    const text = '{{#persona}}P{{/persona}}{{#variant "a"}}A{{/variant}}.';
    expect(renderText(text, {}, {}, { variant: 'a' })).toBe('PA.');
    expect(renderText(text, {}, {}, { variant: 'b', withoutPersona: true })).toBe('.');
  });

  it("reorders the persona's sentences, and splits none inside a value", () => {
    const text = 'Hi. {{#persona}}You are {{a}}. You cook.\nYou run!{{/persona}} Bye.';
    const reorderPersona = (sentences) => sentences.toReversed();
    expect(renderText(text, { a: 'Dr. No' }, {}, { reorderPersona })).toBe(
      'Hi. You run! You cook.\nYou are Dr. No. Bye.',
    );
  });
});

describe('errors', () => {
  it.each([
    ['a\r\n  {{#if x}} b', '2:3: error: This block is not closed. Add {{/if}}.'],
    ['{{#if a}}{{/each}}', '1:10: error: {{#if}} is still open'],
    ['x {{/if}}', '1:3: error: {{/if}} has no {{#if}} before it.'],
    ['x {{age} y', '1:3: error: This tag needs "}}"'],
    ['x {{else}}', '1:3: error: {{else}} belongs inside a block'],
    ['ok {{a}}\n{{a,b}}', '2:1: error: This tag cannot be read.'],
    ['{{role "usr"}}', '1:9: error: Unknown role "usr". Did you mean "user"?'],
    ['{{role a}}', '1:3: error: Write "role" like this'],
    ['{{json (role "user")}}', '1:9: error: Write "role" like this'],
    ['{{#iff a}}{{/iff}}', '1:4: error: Unknown block "iff". Did you mean "if"?'],
    ['{{#if a.nmae}}{{/if}}', '1:7: error: "a.nmae" has no value here. Did you mean "a.name"?'],
    ['{{#each zzz}}{{/each}}', '1:9: error: "zzz" has no value here.'],
    ['{{constructor}}', '1:3: error: "constructor" has no value here.'],
    ['{{a}}', '1:1: error: "a" holds several values. Use {{a.name}}'],
    ['{{#*inline "p"}}{{> p}}{{/inline}}{{> p}}', 'Does "p" include itself?'],
    ['{{#if a}}'.repeat(40) + '{{/if}}'.repeat(40), 'nested more than 32 deep'],
    ['{{a.name}}'.repeat(10_001), 'more than 10000 tags'],
    ['{{#each n}}'.repeat(8) + '{{/each}}'.repeat(8), 'more than 500,000 steps'],
    [`{{#each n}}${'x'.repeat(30_000)}{{/each}}`, 'limit of 2,000,000 characters'],
  ])('case %#', (text, message) => {
    const n = Array.from({ length: 100 }, (_, index) => index);
    expect(() => renderMessages(text, { a: { name: 'x' }, n })).toThrow(message);
  });

  it('renders any mix of tags, or says where it is wrong', async () => {
    // prettier-ignore
    const token = fc.constantFrom(
      '{{', '}}', '{{{', '}}}', '{{{{', '{{#', '{{/', '{{^', '{{!', '{{!--', '{{*', '{{&', '~', '\\', '"', '(', ')', '[', ']',
      ' ', '\n', '\r\n', '.', '../', '@', '=', 'a', 'this', 'if', 'each', 'with', 'role', 'else', 'lookup', 'json', 'null', '1',
      '{{a}}', '{{#if a}}', '{{/if}}', '{{#each a}}', '{{/each}}', '{{else}}', '{{^}}', '{{role "user"}}', '{{this}}', '{{@root}}',
      '{{#persona}}', '{{/persona}}', '{{^if a}}', '{{json @root}}', '{{../a}}', '{{lookup a 0}}', ' as |x|',
    );
    await fc.assert(
      fc.property(fc.array(token, { maxLength: 10 }), (tokens) => {
        try {
          for (const [, content] of renderMessages(tokens.join(''), { a: [1] }))
            expect(content).not.toBe('');
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect(error.problems[0].place.line).toBeGreaterThan(0);
        }
      }),
      { seed: 2, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) },
    );
  });
});
