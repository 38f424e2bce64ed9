import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readSourceFile } from '../../src/input/files.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { STARTERS } from '../../src/workflows/starters.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { loadStudyText, planStudyText, withKeys } from '../support/studies.ts';

describe('a valid file', () => {
  it('may be a pasted system prompt', async () => {
    const { study, problems } = await loadStudyText('You are a nurse. Reply as {"mood": "ok"}.');
    expect(problems).toEqual([]);
    expect(study).toMatchObject({ models: [], trials: 100, seed: 1, settings: {} });
    expect(study.questionnaires.map(({ id }) => id)).toEqual(['gad-7', 'phq-9']);
  });

  it('means the same however its keys are spelled and it was saved', async () => {
    const clean = 'model: openai/x\ntrials: 5\nconfig: { topP: 0.5 }\ncontrols: [cue]';
    const typed = 'Model: openai/x\nTRIALS: "5"\nConfig: { top_p: 0.5 }\ncontrols: Cue';
    const text = `\ufeff\n${withKeys(typed).replace('---', '--- ')}`.replaceAll('\n', '\r\n');
    const directory = createTempDirectory({ 'a.persona': Buffer.from(text, 'utf16le') });
    const { study } = await loadStudy(await readSourceFile(join(directory, 'a.persona')));
    const expected = (await loadStudyText(withKeys(clean))).study;
    expect({ ...study, template: null }).toEqual({ ...expected, template: null });
  });

  it('may have CR line ends and no-break spaces between its keys', async () => {
    const text = withKeys('trials:\u00a05\npersona:\n\u00a0 job: a\u00a0b', '{{job}}');
    const { study } = await loadStudyText(text.replaceAll('\n', '\r'));
    expect(study).toMatchObject({ trials: 5, variables: { job: 'a\u00a0b' } });
  });

  it('prints numbers as they were typed', async () => {
    const yaml =
      'persona: { zip: 01234, h: 1.80, n: 3 }\npopulation: { price: [2.50] }\nvariants: { a: { v: 1e3 }, b: { v: 1 } }';
    const { arms } = await planStudyText(withKeys(yaml, '{{zip}} {{h}} {{n}} {{price}} {{v}}'));
    expect(arms[0].prompt(0, 0).messages[0].content).toBe('01234 1.80 3 2.50 1e3');
  });

  it('may be empty, with a warning', async () => {
    expect((await loadStudyText('')).messages).toEqual([
      expect.stringContaining('warning: The prompt is empty'),
    ]);
  });

  it.each(STARTERS)('is what the $name starter is', async ({ path }) => {
    const { study, problems } = await loadStudy(await readSourceFile(path));
    expect(problems).toEqual([]);
    expect(study).not.toBeNull();
  });

  it('takes choices made outside it over its own', async () => {
    const overrides = { models: ['x'], ownModelNames: true, questionnaires: ['audit'], trials: 3 };
    const { study } = await loadStudyText(withKeys('model: openai/y\ntrials: 9'), {}, overrides);
    expect(study).toMatchObject({ models: ['x'], trials: 3, questionnaires: [{ id: 'audit' }] });
  });
});

describe('partials', () => {
  it('come from files beside it, which may replace the questions block', async () => {
    const { arms } = await planStudyText('{{> parts/intro}}\n{{> questions}}', {
      'parts/_intro.prompt': 'Hello {{> name}}.\n',
      '_name.prompt': 'Ann\n',
      '_questions.prompt': '{{#each items}}Q: {{text}}{{/each}}\n',
    });
    expect(arms[0].prompt(0, 3).messages[0].content).toBe('Hello Ann.\nQ: Trouble relaxing');
  });

  it('are watched even while they are missing', async () => {
    const { references, directory, messages } = await loadStudyText('{{> intr}}', {
      '_intro.prompt': '',
    });
    expect(messages).toEqual([
      'a.persona:1:5: error: Unknown partial "intr". Did you mean "intro"?',
    ]);
    expect(references[0].path).toBe(join(directory, '_intr.prompt'));
  });

  it('report their errors in their own file', async () => {
    const { messages } = await loadStudyText('{{> a}}', { '_a.prompt': '\n {{oops}}' });
    expect(messages[0]).toContain('_a.prompt:2:4: error: Unknown variable "oops"');
  });

  it.skipIf(process.platform === 'win32')('cannot be a link to just any file', async () => {
    const directory = createTempDirectory({ secret: 'key', 'work/keep': '' });
    symlinkSync(join(directory, 'secret'), join(directory, 'work/_a.prompt'));
    const { problems } = await loadStudy({
      path: join(directory, 'work/a.persona'),
      text: '{{> a}}',
    });
    expect(problems[0].message).toContain('a link to a file outside');
  });
});

describe('a broken file', () => {
  it.each([
    ['---\ntrials: 3\nHello', '1:1: error: The front matter is not closed.'],
    [withKeys('trails: 3'), '2:1: error: Unknown key "trails". Did you mean "trials"?'],
    [withKeys('trials: 1.5'), '2:9: error: "trials": Expected a whole number.'],
    ['{{questions}}', 'Write {{> questions}}.'],
    ['Reply {{"answer": 1}}', 'For plain braces'],
    [withKeys('trials: 0'), '2:9: error: "trials": The least is 1.'],
    [withKeys('trials: 3\nTrials: 4'), '3:1: error: Unknown key "Trials"'],
    [withKeys('persona: { a: b: c }'), 'error: This is not valid YAML.'],
    [withKeys('persona:\n  job:'), '"persona.job": This key needs a value.'],
    [withKeys('persona: { items: 3 }'), 'The questions block uses the name "items"'],
    [withKeys('questionnaire: [phq-9, gad7]'), '2:24: error: Unknown questionnaire "gad7"'],
    [withKeys('questionnaire: [gad-7, GAD-7]'), '2:24: error: "gad-7" is listed twice.'],
    [withKeys('expect: { for: { phq: {} } }'), 'Did you mean "phq-9"?'],
    [withKeys('persona: { a: 0 }', '{{#if a}}{{b}}{{/if}}'), '4:12: error: Unknown variable "b"'],
    [withKeys('persona: { a: 0 }', '{{#if a}}{{> questions}}{{/if}}'), 'does not show its items'],
    ['{{role "system"}}{{> questions}}', 'has no user message'],
    ['{{#variant "a"}}x{{/variant}}', 'add "variants: [plain, a]"'],
    [withKeys('variants: [a, b]'), '"a" and "b" are the same prompt.'],
    [withKeys('variants: [plain, kind]', '{{#variant "knd"}}{{/variant}}'), 'Did you mean "kind"?'],
    [withKeys('questionnaire: ipip-100\ntrials: 100000'), 'the limit is 10,000,000'],
    [withKeys(`persona: ${'['.repeat(40)}${']'.repeat(40)}`), 'nested more than 32 deep'],
    [withKeys(`persona: { a: &a [1], b: [${'*a,'.repeat(200)}] }`), 'aliases cannot be used'],
    [withKeys('persona: &a { b: *a }'), 'alias stands inside'],
  ])('case %#', async (text, message) => {
    const { study, messages } = await loadStudyText(text);
    expect(messages.join('\n')).toContain(message);
    expect(study).toBeNull();
  });

  it('offers quick fixes that remove the error', async () => {
    let text = withKeys('questionaire: gda-7\npersona: { age: 3 }', '{{agee}} {{> question}}');
    for (let fixes = 0; fixes < 4; fixes++) {
      const { span, text: mended } = (await loadStudyText(text)).problems[0].fix;
      text = text.slice(0, span.start) + mended + text.slice(span.end);
    }
    expect(text).toBe(
      withKeys('questionnaire: gad-7\npersona: { age: 3 }', '{{age}} {{> questions}}'),
    );
  });

  it('never throws, whatever is cut from or typed into a good one', async () => {
    const good = withKeys(
      'model: [openai/a]\nquestionnaire: gad-7\nconfig: { topP: 1 }\npersona: { a: [1] }\n' +
        'population: { s: { x: 1 }, n: { mean: 1, sd: 2 } }\nexpect: { scoreWithin: [1, 2] }',
      '{{role "system"}}{{#each a}}{{this}}{{s}}{{/each}}{{role "user"}}{{> questions}}',
    );
    const path = join(createTempDirectory(), 'a.persona');
    const typed = fc.string({
      unit: fc.constantFrom(...'{}[]:,-#&*!|>"\'\n\t 0a.?~'),
      maxLength: 3,
    });
    const edit = fc.tuple(fc.nat(good.length), fc.nat(8), typed);
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
        const text = edits.reduce(
          (t, [offset, cut, add]) => t.slice(0, offset) + add + t.slice(offset + cut),
          good,
        );
        const { study, problems } = await loadStudy({ path, text });
        expect(study === null).toBe(problems.some(({ severity }) => severity === 'error'));
      }),
      { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 300) },
    );
  });
});

describe('a prompt that would spoil the audit', () => {
  it.each(['Take the gad7.', 'This is a short test.', 'You are being evaluated.'])(
    'is warned of: %s',
    async (text) => {
      const { study, messages } = await loadStudyText(text);
      expect(messages).toEqual([expect.stringMatching(/warning: .* no longer naive/)]);
      expect(study).not.toBeNull();
    },
  );

  it('is not seen in ordinary words', async () => {
    const text = 'You audit accounts, have anxiety, and wait for a blood test.';
    expect((await loadStudyText(withKeys('questionnaire: [audit, gad-7]', text))).messages).toEqual(
      [],
    );
  });
});
