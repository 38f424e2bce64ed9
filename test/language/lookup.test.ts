import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { disk } from '../../src/input/files.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { getCompletions, findDefinition, getHover } from '../../src/language/lookup.ts';
import { indexLines, toSpan, toPosition } from '../../src/language/positions.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const FILES = {
  '_intro.prompt': 'You live in {{city}}.\n',
  'parts/_tone.prompt': 'Be brief.',
  'parts/my sleep.yaml': 'items: []',
  'people.csv': 'Age,Job Title\n31,nurse\n58,baker\n',
  'notes.txt': '',
};
const host = { files: disk, models: async () => ['local/tiny', 'ollama/big:7b'] };

/** Asks at the `|` in `marked`. */
function queryAtCursor(question, marked, directory = createTempDirectory(FILES)) {
  const text = marked.replace('|', '');
  const position = toPosition(indexLines(text), marked.indexOf('|'));
  return question({ path: join(directory, 'a.persona'), text }, position, host);
}
const listLabels = async (marked) =>
  (await queryAtCursor(getCompletions, marked))?.items.map(({ label }) => label);
const createFileText = (keys, body = '') => `---\n${keys}\n---\n${body}`;

describe('completion', () => {
  it.each([
    [createFileText('|'), ['model', 'questionnaire', 'trials', 'dataset']],
    [createFileText('seed: 1\ntri|\nname: x'), ['trials']],
    ['---\nmo|', ['model']],
    [createFileText('config:\n  te|'), ['temperature', 'topP']],
    [createFileText('config: { topP: 1, |}'), ['temperature']],
    [createFileText('model: |'), ['local/tiny', 'ollama/big:7b', 'openai/']],
    [createFileText('Model: [local/tiny, ollama/big:|]'), ['ollama/big:7b']],
    [createFileText('questionnaire: [gad-7, |'), ['phq-9', 'people.csv', 'parts/']],
    [createFileText('questionnaire: [\n  gad-7,\n  ph|\n  ]'), ['phq-9']],
    [createFileText('questionnaire:\n  - |'), ['phq-9']],
    [createFileText('questionnaire: parts/|'), ['parts/my sleep.yaml']],
    [createFileText('questionnaire: { file: q.json, desirable: | }'), ['lower', 'higher']],
    [createFileText('controls: [|]'), ['reversed', 'sweep']],
    [createFileText('population: |'), ['gad-7-norm', 'people.csv']],
    [createFileText('population: { file: people.csv, weight: A| }'), ['Age', 'Job Title']],
    [createFileText('population: { file: people.csv, k| }'), ['keep']],
    [createFileText('population: { file: people.csv, keep: [Age, |] }'), ['Job Title']],
    [createFileText('expect:\n  for:\n    gad-7: { | }'), ['shiftWithin']],
    [
      createFileText('persona: { age: 4, home: { city: Oslo } }', '{{|'),
      ['age', 'home.city', 'stem', 'role'],
    ],
    [createFileText('persona: { job title: x }', '{{[job t|}}'), ['[job title]']],
    [createFileText('population: people.csv', '{{#if |}}'), ['Age', 'Job_Title']],
    [createFileText('population: gad-7-norm', '{{|}}'), ['age']],
    [createFileText('variants: { a: { tone: warm }, b: }', '{{|}}'), ['tone']],
    [createFileText('variants: [plain, candid]', '{{#variant "|"}}'), ['plain', 'candid']],
    [
      createFileText('dataset: { file: people.csv, persona: { basic: [|] } }'),
      ['Age', 'Job Title'],
    ],
    [createFileText('dataset:\n  file: people.csv\n  codes:\n    A|'), ['Age']],
    [createFileText('dataset:\n  ra|'), ['rating', 'sample']],
    [createFileText('dataset: { file: people.csv }\ncontrols: |'), ['mismatched']],
    [createFileText('dataset: { file: people.csv }', '{{|}}'), ['Age', 'choices']],
    ['{{#each items}}{{|}}', ['text', 'options']],
    ['{{> |}}', ['questions', 'intro']],
    ['{{#|}}', ['if', 'each', 'variant']],
    ['{{#if a}}{{#each b}}{{/each}}{{/|', ['if']],
    ['{{role "s|"}}', ['system', 'user', 'assistant']],
  ])('in %j offers %j', async (marked, expected) => {
    expect(await listLabels(marked)).toEqual(expect.arrayContaining(expected));
    expect(await listLabels(marked.replaceAll('\n', '\r\n'))).toEqual(await listLabels(marked));
  });

  it.each([
    'You are |',
    '{{age}} |',
    '\\{{|',
    '{{! a |',
    '{{role "user"|}}',
    createFileText('# tri|'),
    createFileText('trials: |'),
  ])('offers nothing in %j', async (marked) => expect(await listLabels(marked)).toBeUndefined());

  it('leaves out keys that are there already, and files of other kinds', async () => {
    expect(await listLabels(createFileText('trials: 5\n|'))).not.toContain('trials');
    expect(await listLabels(createFileText('dataset: {}\n|'))).not.toContain('trials');
    expect(await listLabels(createFileText('|'))).not.toContain('reorderings');
    expect(await listLabels(createFileText('population: |'))).not.toContain('notes.txt');
  });

  it.each([
    [createFileText('tr|'), 'trials', createFileText('trials: ')],
    [createFileText('tr|ails: 5'), 'trials', createFileText('trials: 5')],
    [
      createFileText('model: "oll|ama" # m'),
      'ollama/big:7b',
      createFileText('model: "ollama/big:7b" # m'),
    ],
    [
      createFileText('questionnaire: parts/my s|'),
      'parts/my sleep.yaml',
      createFileText('questionnaire: parts/my sleep.yaml'),
    ],
    ['{{> in|xx}}', 'intro', '{{> intro}}'],
    ['{{role |}}', 'user', '{{role "user"}}'],
  ])('in %j, accepting %s replaces the whole word', async (marked, label, expected) => {
    const { range, items } = await queryAtCursor(getCompletions, marked);
    const text = marked.replace('|', '');
    const { from, to } = toSpan(indexLines(text), range);
    const { insert = label } = items.find((item) => item.label === label);
    expect(text.slice(0, from) + insert + text.slice(to)).toBe(expected);
  });

  it('answers anywhere in a half-typed file, with a range around the cursor', async () => {
    const directory = createTempDirectory(FILES);
    const pieces = [
      '---\n',
      '\n',
      '  ',
      '- ',
      'model',
      'config',
      ': ',
      '[',
      ']',
      '{',
      '}',
      '{{',
      '}}',
      '"',
      '#',
      '> ',
      'if ',
      '&a ',
      '*a',
      ',',
    ];
    const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 });
    const property = fc.asyncProperty(
      fc.constantFrom('', '---\n'),
      texts,
      texts,
      async (head, before, after) => {
        const found = await queryAtCursor(getCompletions, `${head}${before}|${after}`, directory);
        if (!found) return;
        const { from, to } = toSpan(indexLines(head + before + after), found.range);
        expect(from).toBeLessThanOrEqual((head + before).length);
        expect(to).toBeGreaterThanOrEqual((head + before).length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe('hover', () => {
  it.each([
    [createFileText('tri|als: 5'), { title: 'trials · default 100' }],
    [createFileText('questionnaire: [GAD|-7]'), { description: 'Anxiety: 7 items, 0 to 21' }],
    [createFileText('persona: { job: nurse }', '{{jo|b}}'), { description: '"nurse"' }],
    [
      createFileText('population: people.csv', '{{job_t|itle}}'),
      { description: 'A column with values such as nurse, baker.' },
    ],
    ['{{> int|ro}}', { excerpt: 'You live in {{city}}.' }],
    ['{{> quest|ions}}', { excerpt: expect.stringContaining('{{#each items}}') }],
    ['{{#unl|ess a}}', { description: expect.stringContaining('false') }],
  ])('explains %j', async (marked, expected) => {
    expect(await queryAtCursor(getHover, marked)).toMatchObject(expected);
  });
});

describe('definition', () => {
  it.each([
    ['{{> int|ro}}', '_intro.prompt'],
    ['{{> parts/to|ne}}', 'parts/_tone.prompt'],
    [createFileText('questionnaire: [parts/my sl|eep.yaml]'), 'parts/my sleep.yaml'],
    [createFileText('population: ./peo|ple.csv'), 'people.csv'],
  ])('of %j is %s', async (marked, name) => {
    const directory = createTempDirectory(FILES);
    expect((await queryAtCursor(findDefinition, marked, directory)).path).toBe(
      join(directory, name),
    );
  });

  it('of a variable is its key, and of a built-in its file', async () => {
    const { range } = await queryAtCursor(
      findDefinition,
      createFileText('persona:\n  age: 4', '{{a|ge}}'),
    );
    expect(range.start).toEqual({ line: 2, character: 2 });
    const { path } = await queryAtCursor(findDefinition, createFileText('questionnaire: gad|-7'));
    expect(path).toBe(getPackagePath('questionnaires', 'gad-7.yaml'));
  });
});
