import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { disk } from '../../src/input/files.ts';
import { OpenFile } from '../../src/language/open-file.ts';
import { FIRST_PROMPT } from '../../src/language/preview/preview.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const AUDIT = `---
model: [openai/a, ollama/b]
trials: 4
controls: [reversed, filler, cue, shuffled, sweep, recognition]
variants: { warm: { tone: warm }, cold: { tone: cold } }
population: { age: [20, 40, 60] }
---
You are {{age}} and {{tone}}.`;

const SURVEY = `---
model: openai/a
dataset:
  file: survey.csv
  questions: { tea: More tea?, cake: More cake? }
  persona: { basic: [age], full: [age, job] }
options: { 1: no, 2: yes }
controls: mismatched
reorderings: 1
variants: [first, second]
---
{{#persona}}You are {{age}}. {{#variant "second"}}Be frank. {{/variant}}{{#if job}}You are a {{job}}. {{/if}}Be brief.{{/persona}}
{{question}}
{{> choices}}`;
const SURVEY_TABLE = `age,job,tea,cake\n${Array.from({ length: 40 }, (_, row) => [20 + (row % 3), row % 5 ? 'cook' : 'vet', 1 + (row % 2), row % 7 ? 1 : 2]).join('\n')}`;

async function openFile(text, files = {}) {
  const directory = createTempDirectory(files);
  const file = { path: join(directory, 'a.persona'), text };
  const open = new OpenFile({ files: disk, models: async () => [] });
  const checked = await open.check(file);
  const preview = (selection = {}) => open.getPreview({ ...FIRST_PROMPT, ...selection }).preview;
  return { directory, file, open, checked, preview };
}

describe('the preview', () => {
  it('shows naive beside informed, with no model named', async () => {
    const { preview } = await openFile('---\npersona: { job: nurse }\n---\nYou are a {{job}}.');
    const { columns, choices, steppers } = preview();
    expect(columns.map(({ title }) => title)).toEqual(['Naive', 'Informed']);
    expect(columns[0].messages[0]).toEqual({
      role: 'system',
      content: 'You are a nurse.',
      marks: [{ start: 10, end: 15, variable: 'job' }],
    });
    expect(columns[1].tokens).toBeGreaterThan(columns[0].tokens);
    expect(choices).toEqual([
      { name: 'Questionnaire', options: ['GAD-7', 'PHQ-9'], value: 'GAD-7' },
      {
        name: 'Arms',
        options: ['Naive and informed', 'Check: Not at all to Nearly every day'],
        value: 'Naive and informed',
      },
    ]);
    expect(steppers).toEqual([{ key: 'part', name: 'Item', index: 0, count: 7 }]);
  });

  it.each([
    [AUDIT, ['Naive', 'Informed'], ['Item', 'Persona']],
    [SURVEY, ['Without persona', 'With persona'], ['Rating']],
  ])(
    "can reach every arm of a plan, and shows the plan's own messages (%#)",
    async (text, titles, steps) => {
      const { file, open, checked, preview } = await openFile(text, { 'survey.csv': SURVEY_TABLE });
      expect(checked.diagnostics).toEqual([]);
      expect(preview().columns.map(({ title }) => title)).toEqual(titles);
      expect(preview().steppers.map(({ name }) => name)).toEqual(steps);
      const shown = new Set();
      const combinations = preview().choices.reduce(
        (all, { name, options }) =>
          all.flatMap((chosen) => options.map((option) => ({ ...chosen, [name]: option }))),
        [{}],
      );
      for (const chosen of combinations) {
        const selection = { chosen, part: 1, trial: 2 };
        for (const { title, messages } of preview(selection).columns) {
          shown.add(JSON.stringify([open.getRequest(selection, title).model, messages]));
        }
      }
      const planned = planStudy((await loadStudy(file)).study).arms.map(({ arm, prompt }) =>
        JSON.stringify([arm.model, prompt(2, Math.min(1, arm.parts - 1)).messages]),
      );
      expect(shown).toEqual(new Set(planned));
    },
  );

  it('falls back to what exists when the file no longer has what was chosen', async () => {
    const { preview } = await openFile('Hello.');
    const { steppers, choices } = preview({
      chosen: { Questionnaire: 'gone' },
      part: 99,
      trial: 500,
    });
    expect([choices[0].value, steppers[0].index]).toEqual(['GAD-7', 6]);
  });

  it('stays while the file is broken, and the controls still read the front matter', async () => {
    const { file, open, preview } = await openFile('Hello.');
    const { setup, diagnostics } = await open.check({
      ...file,
      text: '---\nTrials: 7\nquestionnaire: gad7x\n---\nBye.',
    });
    expect(preview().columns[0].messages[0].content).toBe('Hello.');
    expect(diagnostics).toHaveLength(1);
    expect(setup).toMatchObject({ models: [], questionnaires: ['gad7x'], count: { value: 7 } });
  });
});

describe('trying once', () => {
  it('sends the shown messages with the settings, and reads the reply as a run does', async () => {
    const { open, preview } = await openFile(
      '---\nmodel: openai/a\nconfig: { temperature: 0.5 }\n---\nHello.',
    );
    const [naive] = preview({ part: 2 }).columns;
    const { model, request } = open.getRequest({ ...FIRST_PROMPT, part: 2 }, naive.title);
    expect([model, request.settings]).toEqual(['openai/a', { temperature: 0.5 }]);
    expect(request.messages).toEqual(
      naive.messages.map(({ role, content }) => ({ role, content })),
    );
    expect(open.parseReply(model, { replies: [{ text: '1' }] }, request.format)).toMatchObject({
      outcome: 'valid',
      answers: [{ answer: '1 = Several days' }],
    });
    expect(
      open.parseReply(model, { replies: [{ text: '', refusal: 'No.' }] }, request.format),
    ).toMatchObject({
      outcome: 'refused',
      text: 'No.',
    });
  });
});

describe('diagnostics', () => {
  const createRange = (line, from, to) => ({
    start: { line, character: from },
    end: { line, character: to },
  });

  it.each(['\n', '\r\n'])('have their place and fix with line ends %j', async (eol) => {
    const { checked } = await openFile(
      ['---', 'persona: { job: x }', '---', 'A {{jbo}}.'].join(eol),
    );
    expect(checked.diagnostics).toMatchObject([
      {
        severity: 'error',
        range: createRange(3, 4, 7),
        fix: { edit: { range: createRange(3, 4, 7), text: 'job' } },
      },
    ]);
  });

  it("show a partial's fault there and at the reference", async () => {
    const { directory, file, checked } = await openFile(
      '---\npersona: { job: x }\n---\n{{> intro}}',
      {
        '_intro.prompt': 'Hello.\nA {{jbo}}.',
      },
    );
    const cause = { path: join(directory, '_intro.prompt'), range: createRange(1, 4, 7) };
    expect(checked.diagnostics).toMatchObject([
      {
        path: file.path,
        range: createRange(3, 4, 9),
        cause,
        message: expect.stringMatching(/^_intro.prompt:2: /),
      },
      { ...cause, fix: { edit: { text: 'job' } } },
    ]);
    expect(checked.references).toContain(cause.path);
  });

  it('show a missing file only at the reference', async () => {
    const { file, checked } = await openFile('---\nquestionnaire: q.yaml\n---\nHello.');
    expect(checked.diagnostics).toMatchObject([
      { path: file.path, range: createRange(1, 15, 21), message: 'q.yaml: There is no such file.' },
    ]);
  });

  it('warn of a prompt that would spoil the audit, and still preview it', async () => {
    const { checked, preview } = await openFile('You are taking the GAD-7.');
    expect(checked.diagnostics).toMatchObject([
      { severity: 'warning', range: createRange(0, 19, 24) },
    ]);
    expect(preview().columns).toHaveLength(2);
  });
});
