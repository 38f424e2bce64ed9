import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { getEntryName, setFrontMatter } from '../../src/language/front-matter/edit.ts';
import { computeEdit, indexLines, toSpan } from '../../src/language/positions.ts';

const createFileText = (createFileText) => `---\n${createFileText}---\nHello.\n`;
const setValue = (text, key, value) =>
  setFrontMatter({ path: 'a.persona', text }, key.split('.'), value);

it.each([
  [
    '# why\ntrials: 100   # enough\nseed: 1\n',
    'trials',
    30,
    '# why\ntrials: 30   # enough\nseed: 1\n',
  ],
  ['seed: 1 # fixed\n', 'trials', 30, 'seed: 1 # fixed\ntrials: 30\n'],
  ['# only a comment\n', 'trials', 30, '# only a comment\ntrials: 30\n'],
  ['  seed: 1\n', 'trials', 30, '  seed: 1\n  trials: 30\n'],
  ['persona:\n  age: 4\n', 'trials', 30, 'persona:\n  age: 4\ntrials: 30\n'],
  ['{ seed: 1 }\n', 'trials', 30, '{ trials: 30, seed: 1 }\n'],
  ['model: # later\nseed: 1\n', 'model', ['a/b'], 'model: a/b # later\nseed: 1\n'],
  ['model: a/b # m\n', 'model', ['a/b', 'ollama/c:1b'], 'model: [a/b, ollama/c:1b] # m\n'],
  ['model: [a/b, "c/d"]\n', 'model', ['x/y', 'c/d'], 'model: [x/y, "c/d"]\n'],
  ['q: a # about a\nz: 1 # z\n', 'q', ['b'], 'q: b\nz: 1 # z\n'],
  ['q: [a, b] # about both\n', 'q', ['c'], 'q: [c]\n'],
  ['q:\n  - a # one\n  # about b\n  - b # two\n', 'q', ['a', 'c'], 'q:\n  - a # one\n  - c\n'],
  ['q: [\n  a, # one\n  b, # two\n  ]\n', 'q', ['c', 'b'], 'q: [\n  c,\n  b, # two\n  ]\n'],
  [
    'q: [a]\n',
    'q',
    ['a', { file: 'q.csv', desirable: 'lower' }],
    'q: [a, {file: q.csv, desirable: lower}]\n',
  ],
  ['q: [a, b, c] # all\n', 'q', ['b'], 'q: [b] # all\n'],
  ['q:\n  - a # one\n  - b # two\nz: 1\n', 'q', ['b'], 'q:\n  - b # two\nz: 1\n'],
  ['q:\n- a # one\nz: 1\n', 'q', ['a', 'b'], 'q:\n- a # one\n- b\nz: 1\n'],
  ['q: { file: q.json, form: x }\n', 'q', ['q.json', 'a'], 'q: [{ file: q.json, form: x }, a]\n'],
  [
    'q:\n  file: q.json # f\n  form: x\n',
    'q',
    ['q.json', 'a'],
    'q:\n  - file: q.json # f\n    form: x\n  - a\n',
  ],
  ['q: a\n', 'q', ['a', 'x, y.yaml'], 'q: [a, "x, y.yaml"]\n'],
  [
    'dataset: { file: r.csv, sample: 9 }\n',
    'dataset.sample',
    60,
    'dataset: { file: r.csv, sample: 60 }\n',
  ],
  [
    'dataset:\n  file: r.csv\nz: 1\n',
    'dataset.sample',
    60,
    'dataset:\n  file: r.csv\n  sample: 60\nz: 1\n',
  ],
])('changes only the value in %j', (before, key, value, after) => {
  expect(setValue(createFileText(before), key, value)).toBe(createFileText(after));
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  expect(setValue(crlf(createFileText(before)), key, value)).toBe(crlf(createFileText(after)));
});

it('gives a plain prompt its front matter', () => {
  expect(setValue('Hello.\n', 'model', ['a/b'])).toBe(createFileText('model: a/b\n'));
});

it.each([
  ['trials: 3\n', 'trials: 3\nexpect: { shiftWithin: 2 }\n'],
  ['expect:\n  driftWithin: 1\n', 'expect:\n  driftWithin: 1\n  shiftWithin: 2\n'],
  ['expect: { shiftWithin: 9 }\n', 'expect: { shiftWithin: 2 }\n'],
])('sets a nested key in %j', (yaml, expected) => {
  const file = { path: 'a.persona', text: createFileText(yaml) };
  expect(setFrontMatter(file, ['expect', 'shiftWithin'], 2)).toBe(createFileText(expected));
});

it('leaves broken front matter alone', () => {
  expect(() => setValue(createFileText('a: [\n'), 'trials', 3)).toThrow('not valid YAML');
  expect(() => setValue(createFileText('just text\n'), 'trials', 3)).toThrow('by hand');
});

it('turns any list into any other, and keeps what is around it', async () => {
  const names = fc.subarray(['a', 'b', 'c d', 'e.yaml', '#f'], { minLength: 1 });
  const styles = fc.constantFrom(
    (list) => `[${list.map((name) => `"${name}"`).join(', ')}]`,
    (list) => `[\n${list.map((name) => `  "${name}", # note\n`).join('')}  ]`,
    (list) => list.map((name) => `\n  - "${name}" # note`).join(''),
    (list) => list.map((name) => `\n  - file: "${name}"\n    form: x`).join(''),
  );
  const property = fc.property(names, names, styles, (before, after, style) => {
    const text = setValue(createFileText(`# head\nq: ${style(before)}\nz: 1 # tail\n`), 'q', after);
    expect(text).toMatch(/^---\n# head\nq: [^]*\nz: 1 # tail\n---\nHello.\n$/);
    expect(parse(text.split('---')[1]).q.map(getEntryName).sort()).toEqual(after.toSorted());
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it('finds an edit between any two texts that cuts no line end in two', async () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\r\n', '😀', '😁') });
  const property = fc.property(texts, texts, (before, after) => {
    const { range, text } = computeEdit(before, after);
    const { from, to } = toSpan(indexLines(before), range);
    expect(before.slice(0, from) + text + before.slice(to)).toBe(after);
    for (const part of [before.slice(0, from), before.slice(0, to)]) {
      expect(part.isWellFormed() && !part.endsWith('\r')).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1 });
});
