import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compilePrompt } from '../../src/prompts/compile.ts';
import {
  applyPromptEdits,
  createSourceEdits,
  listPromptPassages,
} from '../../src/prompts/edits.ts';
import { renderLinkedPrompt } from '../../src/prompts/render.ts';

const VARIABLES = { name: 'Ann', smoker: true };

/** Each has "One Ann two. Three four." and the passages that it should list. */
const PROMPTS: [path: string, text: string, passages: string[]][] = [
  [
    'a.py',
    'KEY = "k"\nP = (f"One {name} two. "  \n  \'Three\\tfour.\')',
    ['One {name} two. Three\tfour.'],
  ],
  [
    'a.py',
    'from textwrap import dedent\nP = dedent("""\\\n    One {name} two.\n    Three {{four}}.\n    Five.""").format(name=name)',
    ['One {name} two.\nThree {four}.\nFive.'],
  ],
  [
    'a.py',
    'R = "Be brief."\ndef P(name, smoker):\n  t = f"""One {name}.\r\n{R} Two."""\n  if smoker == "yes" or smoker:\n    t += " Smokes."\n  return t',
    ['Be brief.', 'One {name}.\n{R} Two.', ' Smokes.'],
  ],
  [
    'a.ts',
    "const P = `One ${name} \\`two\\`. ` + 'Three four.';",
    ['One ${name} `two`. Three four.'],
  ],
  [
    'a.j2',
    'One {{ name }} two. {% if smoker %}Smokes.{% endif %} Three.{# c #}Four.',
    ['One {{ name }} two. {% if smoker %}Smokes.{% endif %} Three.', 'Four.'],
  ],
  [
    'a.prompt',
    '---\nname: a\n---\n{{role "system"}}One {{name}} two. {{#if smoker}}Smokes.{{/if}} Three.{{role "user"}}Four.',
    ['One {{name}} two. {{#if smoker}}Smokes.{{/if}} Three.', 'Four.'],
  ],
  [
    'a.prompty',
    '---\nname: a\n---\nsystem:\nOne {{name}} two.\nuser:\nFour.',
    ['One {{name}} two.', 'Four.'],
  ],
  [
    'a.mustache',
    'One {{name}} two. {{#smoker}}Smokes.{{/smoker}} Three.',
    ['One {{name}} two. {{#smoker}}Smokes.{{/smoker}} Three.'],
  ],
  [
    'a.json',
    '[{"role": "system", "content": "One \\"two\\".\\nThree."}, {"role": "user", "content": "Four."}]',
    ['One "two".\nThree.', 'Four.'],
  ],
  ['a.md', 'One two.\r\nThree.', ['One two.\nThree.']],
];

async function compile(path, text) {
  return (await compilePrompt({ path, text }, /\.(py|ts)$/.test(path) ? { symbol: 'P' } : {}))
    .prompt;
}
const render = (prompt) =>
  renderLinkedPrompt(prompt, VARIABLES).map(({ role, text }) => [role, text.value]);

describe.each(PROMPTS)('%s %j', (path, text, passages) => {
  test('lists its running text', async () => {
    const listed = listPromptPassages(await compile(path, text));
    expect(listed.map(({ ranges }) => ranges.map((range) => range.text).join(''))).toEqual(
      passages,
    );
  });

  test('gives the same prompt whether it is edited as compiled or in its file', async () => {
    const prompt = await compile(path, text);
    const cuts = listPromptPassages(prompt).map(({ ranges }) =>
      ranges.flatMap(({ kind, start, end, text }) =>
        kind === 'text' && text.length === end - start
          ? Array.from(text, (_, index) => [start + index, start + index + 1])
          : [[start, end]],
      ),
    );
    const insertions = fc.constantFrom(
      '',
      'x',
      'a "b" it\'s',
      'a\nb',
      'a {b} {{c}} {% d %} ${e} `f` \\n z',
      'a """ z',
    );
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...cuts),
        fc.nat(),
        fc.nat(),
        insertions,
        async (units, a, b, inserted) => {
          const [first, last] = [a % units.length, b % units.length].sort((x, y) => x - y);
          const edits = [
            { file: path, start: units[first][0], end: units[last][1], text: inserted },
          ];
          const source = createSourceEdits(prompt, edits).reduceRight(
            (whole, edit) => whole.slice(0, edit.start) + edit.text + whole.slice(edit.end),
            text,
          );
          const trim = (messages) => messages.map(([role, content]) => [role, content.trim()]);
          const edited = render(applyPromptEdits(prompt, edits));
          expect(trim(edited)).toEqual(
            trim(render(await compile(path, source).catch(() => expect.fail(source)))),
          );
          expect(edited.flat().join()).toContain(inserted);
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });
});
