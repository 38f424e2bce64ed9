import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planEditedArms } from '../../../src/studies/ablate/plan/edited-arms.ts';
import {
  applyEdits,
  applyTextEdits,
  createRemovalEdits,
  toFileEdits,
} from '../../../src/studies/ablate/prompt/edits.ts';
import { locateSegment } from '../../../src/studies/ablate/prompt/locate.ts';
import { segmentTemplate } from '../../../src/studies/ablate/prompt/segments.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const KEYS =
  'model: openai/m\nquestionnaire: gad-7\npersona: { age: 40, kids: 2, pets: [cat, dog] }';

async function loadSegments(body, files = {}) {
  const { study, messages } = await loadStudyText(withKeys(KEYS, body), files);
  if (!study) throw new Error(messages.join('\n'));
  return { study, ...segmentTemplate(study.template) };
}

const getTexts = (segments) => segments.map(({ text }) => text);

describe('segmentTemplate', () => {
  test.each([
    ['You are {{age}}. You see Dr. Ruiz, e.g. on Mondays.', 2],
    ['You are a nurse who\nworks at night. You sleep badly.', 2],
    ['Name: Maria\nAge: {{age}}\nmood: low', 3],
    ['# Traits\n- Shy. Very shy.\n- Tired\n  after lunch\n1. Kind', 4],
    ['You are a nurse{{#if kids}} with kids. Two{{/if}}. You cook.', 2],
    ['{{#if kids}}\nYou have kids. They are loud.\n{{else}}\nYou live alone.\n{{/if}}', 3],
    ['{{#each pets}}\n- You own a {{this}}\n{{/each}}', 1],
    ['<persona>\nYou cook. You run.\n</persona>\n<mood>Low</mood>', 3],
    ['Your file:\n{\n  "a": "One. Two.",\n  "b": 1\n}\nYou cook.', 3],
    ['{{! A note. Another. }}\nYou cook.', 1],
    ['你是护士。你睡得不好。', 2],
  ])('splits %j into %i segments', async (body, count) => {
    expect(getTexts((await loadSegments(body)).segments)).toHaveLength(count);
  });

  test('reads partials in order, and gives each segment its file and line', async () => {
    const { segments } = await loadSegments('First.\n{{> history}}\nLast.', {
      '_history.prompt': 'You fell.\r\nIt hurt.\r\n',
    });
    expect(
      segments.map(({ text, file, line }) => [text, file.split(/[/\\]/).at(-1), line]),
    ).toEqual([
      ['First.', 'a.persona', 6],
      ['You fell.', '_history.prompt', 1],
      ['It hurt.', '_history.prompt', 2],
      ['Last.', 'a.persona', 8],
    ]);
  });

  test("keeps the reply format and a template's own questions block", async () => {
    const { segments, fixed } = await loadSegments(
      '{{role "system"}}\nYou cook. Reply in JSON:\n{"answer": 1}\nAnswer with only the number.\n' +
        '{{role "user"}}\n{{stem}}\n{{#each items}}{{text}} Bitte.{{/each}}\nAntworte mit der Zahl.',
    );
    expect(getTexts(segments)).toEqual(['You cook.']);
    expect(getTexts(fixed)).toEqual([
      'Reply in JSON:',
      '{"answer": 1}',
      'Answer with only the number.',
      'Antworte mit der Zahl.',
    ]);
  });
});

describe('createRemovalEdits', () => {
  test.each([
    ['One. Two. Three.', [1], 'One. Three.'],
    ['One. Two. Three.\nFour.', [1, 2], 'One.\nFour.'],
    ['- One\r\n- Two\r\n- Three', [1], '- One\r\n- Three'],
    ['One.\n\nTwo.\nThree.\n\nFour.', [1, 2], 'One.\n\nFour.'],
  ])('removes from %j the segments %j', async (body, indices, expected) => {
    const { study, segments } = await loadSegments(body);
    const removed = indices.map((index) => segments[index]);
    const edits = createRemovalEdits(study.template, removed);
    const { file, bodyStart } = applyEdits(study.template, edits);
    expect(file.text.slice(bodyStart)).toBe(expected);
  });

  test('leaves a valid prompt with exactly the other segments, for any subset', async () => {
    const { study, segments } = await loadSegments(
      '{{role "system"}}\nW0 is {{age}}. W1{{#if kids}} too{{/if}}.\n\n{{#if kids}}W2. W3.{{/if}}\n' +
        'W4 has \\{{braces}}. {{~age}} W5.\n{{> more}}\n{{role "user"}}\nW8. {{> questions}}',
      { '_more.prompt': '- W6\n- W7 {{json pets}}\n' },
    );
    expect(segments).toHaveLength(9);
    await fc.assert(
      fc.property(fc.subarray(segments), (removed) => {
        const edits = createRemovalEdits(study.template, removed);
        const [naive] = planEditedArms(study, { prefix: 'p', edits, trials: 2 }, ['naive']);
        const text = naive
          .prompt(0, 0)
          .messages.map(({ content }) => content)
          .join('\n');
        const expected = segments.flatMap((each, index) =>
          removed.includes(each) ? [] : `W${index}`,
        );
        expect(text.match(/W\d/g) ?? []).toEqual(expected);
        expect(text).toContain('Feeling nervous');
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe('a linked prompt', () => {
  const SOURCES = {
    'joined.py':
      'import os\nPROMPT = ("W0 is {age}. W1 says \\"hi\\" "\n    "twice. W2.\\n"\n    "- W3\\n- W4\\n").format(age=age)\n',
    'dedent.py':
      'import textwrap\nPROMPT = textwrap.dedent(f"""\n    W0 is {age}.\n    W1. W2 is long\n    and wrapped.\n\n    - W3\n    - W4\n""")\n',
    'literal.ts': 'export const PROMPT = `W0 is ${age}. W1.\r\nW2. W3.\r\nW4.`;\r\n',
    'blocks.j2': 'W0 is {{ age }}. {% if age %}W1.{% endif %} W2.\n{# note #}W3.\nW4.',
    'blocks.hbs': 'W0 is {{age}}.\n{{#if age}}\nW1.\n{{/if}}\nW2. W3.\nW4.',
    'chat.json':
      '[{"role": "system", "content": "W0. W1.\\nW2."}, {"role": "system", "content": "W3. W4."}]',
  };

  async function loadLinked(name, source) {
    const symbol = /\.(py|ts)$/.test(name) ? ', symbol: PROMPT' : '';
    const keys = `model: openai/m\nquestionnaire: gad-2\npersona: { age: 40 }\nprompt: { file: ${name}${symbol} }`;
    const { study, messages } = await loadStudyText(withKeys(keys, ''), { [name]: source });
    if (!study) throw new Error(messages.join('\n'));
    return study;
  }

  const renderEdited = (study, edits) =>
    planEditedArms(study, { prefix: 'p', edits, trials: 1 }, ['naive'])[0]
      .prompt(0, 0)
      .messages.map(({ content }) => content.trimEnd());

  test.each(Object.entries(SOURCES))(
    'in %s loses the same text in memory and in its file',
    async (name, source) => {
      const study = await loadLinked(name, source);
      const { segments } = segmentTemplate(study.template);
      expect(segments.map(({ text }) => String(text.match(/W\d/g)))).toEqual([
        'W0',
        'W1',
        'W2',
        'W3',
        'W4',
      ]);
      for (const segment of segments) {
        expect(locateSegment(`\n${source}`, segment)).toEqual({
          start: segment.start + 1,
          end: segment.end + 1,
        });
      }
      for (const indices of [[0], [1], [2], [4], [1, 2], [0, 3, 4]]) {
        const edits = createRemovalEdits(
          study.template,
          indices.map((index) => segments[index]),
        );
        const messages = renderEdited(study, edits);
        const expected = [0, 1, 2, 3, 4].filter((index) => !indices.includes(index));
        expect(
          messages
            .join()
            .match(/(?<=W)\d/g)
            .map(Number),
        ).toEqual(expected);
        const rewritten = await loadLinked(
          name,
          applyTextEdits(source, toFileEdits(study.template, edits)),
        );
        expect(renderEdited(rewritten, [])).toEqual(messages);
      }
    },
  );
});
