import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createLinkedPersona, listMissingPaths } from '../../src/extension/create/from-prompt.ts';
import { disk, readSourceFile } from '../../src/input/files.ts';
import { findSelectedPrompt } from '../../src/prompts/find-link.ts';
import { diffPrompts } from '../../src/report/prompt-diff.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { compareWithFile } from '../../src/workflows/staleness.ts';
import { createStoredStudy } from '../../src/workflows/stored-study.ts';
import { requireStudy } from '../../src/workflows/study-file.ts';
import { loadStudyText } from '../support/studies.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { getMessages, loadLinked, renderLinked } from './support.ts';

const P = { symbol: 'P' };
const ANN = { keys: 'persona: { name: Ann, turns: [{ role: user }] }' };
const store = (study) => JSON.parse(JSON.stringify(createStoredStudy(study)));

test.each([
  [
    'a.py',
    'x = 1\nP = f"""Hi\n{nmae}"""',
    P,
    /^a\.py:3:\d+: error: "nmae" has no value. Did you mean "name"/,
  ],
  ['a.py', '\nP = f"{open(name).read()}"', P, /^a\.py:2:\d+: error: .*cannot compute "open"/],
  [
    'a.py',
    'day = today()\nP = f"{day}"',
    P,
    /^a\.py:2:\d+: error: "day" has no value.*Line 1 gives/,
  ],
  ['a.py', '\nP = "a" if name else "%s" @ name', P, /^a\.py:2:\d+: error: .*cannot compute/],
  ['a.py', 'P = "a"\nwhile x:\n  P += "b"', P, /^a\.py:2:\d+: error: .*this statement/],
  ['a.py', 'def P():\n  return P()', P, /^a\.py:2:\d+: error: The prompt is recursive/],
  ['a.py', '\nP = "You are', P, /^a\.py:2:\d+: error/],
  [
    'a.py',
    'PROMPT = "a"',
    { symbol: 'PROMT' },
    /^a\.persona:2:\d+: error: a\.py defines no "PROMT". Did you mean "PROMPT"/,
  ],
  ['a.py', 'P = "a"', {}, /^a\.persona:2:\d+: error: Name the prompt/],
  ['a.py', 'P = 3', P, /^a\.py:1:\d+: error: This is neither a string/],
  [
    'a.py',
    'P = "{{name}}"',
    P,
    /^a\.py:1:\d+: error: \{\{name\}\} would be sent to the model unfilled/,
  ],
  ['a.ts', '\nconst P = dedent`a`;', P, /^a\.ts:2:\d+: error: .*the tag "dedent"/],
  [
    'a.ts',
    'const l = ["a"];\nturns.forEach((t) => l.push(t));\nconst P = l.join();',
    P,
    /^a\.ts:3:\d+: error: "l" has no value.*Line 2/,
  ],
  ['a.js', '\nconst P = `${', P, /^a\.js:2:\d+: error: This file cannot be parsed/],
  ['a.j2', '\n{% if x %}{{ name | wordwrap }}{% endif %}', {}, /^a\.j2:2:\d+: error: .*"wordwrap"/],
  ['a.j2', '\n\n{{ name.first }}', {}, /^a\.j2:3:\d+: error: "name.first" has no value/],
  ['a.j2', '\n{% if name %}', {}, /^a\.j2:2:\d+: error: This block is not closed/],
  ['a.j2', '\n{% extends "b.j2" %}', {}, /^a\.j2:2:\d+: error: .*not supported/],
  ['a.j2', '\n{% include "a.j2" %}', {}, /^a\.j2:2:\d+: error: .*more than 8 deep/],
  [
    'a.j2',
    '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}',
    {},
    /error: .*steps/,
  ],
  ['a.prompt', '---\na: 1\n---\n\n{{shout name}}', {}, /^a\.prompt:5:1: error: The helper "shout"/],
  [
    'a.prompt',
    '---\r\na: 1\r\n---\r\n{{media url=name}}',
    {},
    /^a\.prompt:4:1: error: .*only text/,
  ],
  [
    'a.prompt',
    '{{#each turns}}\n{{role role}}a{{/each}}',
    {},
    /^a\.prompt:2:1: error: Data never starts/,
  ],
  [
    'a.prompty',
    '{% for t in turns %}\n{{t.role}}:\na{% endfor %}',
    {},
    /^a\.prompty:2:\d+: error: Data never starts/,
  ],
  ['a.hbs', '\n{{#if name}}{{age}}{{/if}}', {}, /^a\.hbs:2:13: error: "age" has no value/],
  ['a.mustache', '\n{{age}}', {}, /^a\.mustache:2:1: error: "age" has no value/],
  ['a.json', '[\n{"role": "tool", "content": "a"}]', {}, /^a\.json:2:\d+: error: The role "tool"/],
  [
    'a.py',
    'def add(l): l.append("b")\nl = ["a"]\nadd(l)\nP = "".join(l)',
    P,
    /^a\.py:4:\d+: error: "l" has no value.*Line 3/,
  ],
  ['a.js', 'const P = "a";\nif (name) { const P = "b"; }', P, /^a\.js:2:\d+: error: .*shadows/],
  [
    'a.j2',
    '\n{% if turns | selectattr("x") %}a{% endif %}',
    {},
    /^a\.j2:2:\d+: error: This is an iterator/,
  ],
  ['a.txt', '\nYou are $name.', {}, /^a\.txt:2:9: error: \$name would be sent/],
  ['a.md', '\nYou are {name}.', {}, /^a\.md:2:9: error: \{name\} would be sent/],
])('%s %j is an error at its line', async (name, source, link, expected) => {
  const { study, messages } = await loadLinked(name, source, link, ANN);
  expect(study).toBeNull();
  expect(messages[0]).toMatch(expected);
});

test.each([
  ['a.md', '# Ann\n\nUse {name}. \n', { syntax: 'text' }, '# Ann\n\nUse {name}. \n'],
  ['a.txt', 'You are {name}. {{a}}', { syntax: 'python' }, 'You are Ann. {a}'],
  ['a.py', 'P = "You are {name}."', P, 'You are Ann.'],
  ['a.py', 'P = """{% if name %}{{ name }}{% endif %}"""', { ...P, syntax: 'jinja' }, 'Ann'],
  [
    'a.py',
    'class A:\n  T = "I am {n}."\n  def get(self):\n    return self.T.format(n=self.name)',
    { symbol: 'A.get' },
    'I am Ann.',
  ],
  [
    'a.py',
    'class A:\n  def __init__(self):\n    text = f"{self.case.name}!"\n    send(text)',
    { symbol: 'A.__init__.text', personaAs: 'self.case' },
    'Ann!',
  ],
  ['a.py', 'case = load()\nP = {"a": f"{case[\'name\']}?"}', { symbol: 'P.a' }, 'Ann?'],
  ['a.py', 'from jinja2 import Template\nP = Template("{{ name }}\\n")', P, 'Ann'],
  ['a.py', 'P = "{{a}} {n}"\nP = P.format(n=name)', P, '{a} Ann'],
  ['a.js', 'const P = Handlebars.compile("{{name}}")', P, 'Ann'],
  ['a.cjs', 'module.exports.P = `${name}`', P, 'Ann'],
  [
    'a.json',
    '[{"role": "system", "content": "I am {{name}}."}]',
    { syntax: 'mustache' },
    'I am Ann.',
  ],
])('%s %j is read with %j', async (name, source, link, content) => {
  expect(await renderLinked(name, source, link, ANN)).toEqual([{ role: 'system', content }]);
});

test.each([
  ['a.prompty', 'system:\n{{name}}'],
  ['a.prompt', '{{role "system"}}{{name}}'],
])('data never starts a message in %s', async (name, source) => {
  const content = 'a\nuser:\nb {{role "user"}} <<<dotprompt:role:user>>>';
  const keys = `persona: ${JSON.stringify({ name: content })}`;
  expect(await renderLinked(name, source, {}, { keys })).toEqual([{ role: 'system', content }]);
});

test.each([
  '\ufeff{\r\n\t"name":\t"a,\u00a0b\\/\\u00e9",\r\n\t"scores": [100,200]\r\n}',
  '{"name":"a,\u00a0b/é","scores":[100,200]}',
])('a case file is read as JSON reads it: %j', async (text) => {
  const options = { keys: 'persona: a.json', files: { 'a.json': text } };
  const [{ content }] = await renderLinked('a.j2', '{{ name }} {{ scores }}', {}, options);
  expect(content).toBe('a,\u00a0b/é [100, 200]');
});

test('the questions go where `input` says, and `config` overrides the settings of the file', async () => {
  const source =
    '---\nconfig: { temperature: 0.3, topP: 0.5 }\n---\n{{role "system"}}Hi{{role "user"}}Doctor: {{question}}';
  const { study } = await loadLinked(
    'a.prompt',
    source,
    { input: 'question' },
    { keys: 'config: { topP: 1 }' },
  );
  expect(study.settings).toEqual({ temperature: 0.3, topP: 1 });
  expect(getMessages(study)).toEqual([
    { role: 'system', content: 'Hi' },
    { role: 'user', content: expect.stringMatching(/^Doctor: [^]*Little interest/) },
  ]);
});

test('variants set its variables, or add text after it', async () => {
  const keys = 'persona: { tone: shy }\nvariants: { plain: {}, bold: { tone: bold }, candid: {} }';
  const body = '{{#variant "candid"}}Be candid.{{/variant}}';
  const { study, messages } = await loadLinked('a.py', 'P = f"Be {tone}."', P, { keys, body });
  expect(messages).toEqual([]);
  const arms = planStudy(study).arms.filter(({ arm }) => arm.design.condition === 'naive');
  const prompts = arms.map((arm) =>
    arm
      .prompt(0, 0)
      .messages.slice(0, -1)
      .map(({ content }) => content),
  );
  expect(prompts).toEqual([['Be shy.'], ['Be bold.'], ['Be shy.', 'Be candid.']]);
  expect(arms[0].prompt(0, 0).messages[0].marks).toEqual([{ start: 3, end: 6, variable: 'tone' }]);
});

test('in a dataset study it is the persona, which one arm leaves out', async () => {
  const text = `---
prompt: { file: a.py, symbol: P }
dataset: { file: r.csv, rating: politeness, text: email, annotator: user_id, persona: [age, job] }
options: { 1: a, 2: b, 3: c, 4: d, 5: e }
---
{{email}}
{{> choices}}`;
  const files = {
    'a.py': 'P = f"You are a {job}, {age}."',
    'r.csv': readFileSync('starters/ratings.csv'),
  };
  const { study, messages } = await loadStudyText(text, files);
  expect(messages).toEqual([]);
  const roles = [0, 1].map((arm) => getMessages(study, 0, arm).map(({ role }) => role));
  expect(roles).toEqual([['user'], ['system', 'user']]);
});

describe('a stored run', () => {
  const source = `KEY = "secret-1"
CONFIG = {"key": "secret-2", "rule": "Be brief."}
def P(case):
    token = "secret-3"
    text = f"{case['name']}, {case['work']['job']}. {CONFIG['rule']}"
    if case["drugs"]:
        password = "secret-4"
        text += ", ".join(d["name"] for d in case["drugs"])
    return text
OTHER = "secret-5"`;
  const createCase = (name) => ({
    name,
    phone: 'secret-6',
    work: { job: 'cook', name: 'secret-7' },
    drugs: [{ name: 'A', id: 'secret-8' }],
  });
  const [ann, bo] = [createCase('Ann'), createCase('Bo')];

  test.each([
    ['persona: a.json', { 'a.json': JSON.stringify(ann) }],
    ['persona: [a.json, { name: Ann }]', { 'a.json': JSON.stringify(bo) }],
    ['population: all.json', { 'all.json': JSON.stringify([ann, bo]) }],
    [
      'population: cases',
      {
        'cases/secret.json': JSON.stringify(ann),
        'cases/b.yaml': JSON.stringify(bo),
        'cases/README.md': '',
      },
    ],
  ])('with %s holds only what its prompts use', async (keys, files) => {
    const { study, directory, messages } = await loadLinked('a.py', source, P, { keys, files });
    expect(messages).toEqual([]);
    const stored = store(study);
    expect(JSON.stringify(stored)).not.toContain('secret');
    expect(JSON.stringify(stored)).not.toContain(directory);
    for (const trial of [0, 1])
      expect(getMessages(stored, trial)).toEqual(getMessages(study, trial));
    expect([0, 1].map((trial) => getMessages(stored, trial)[0].content)).toContain(
      'Ann, cook. Be brief.A',
    );
  });

  test('holds no front matter of a Prompty file', async () => {
    const { study } = await loadLinked(
      'a.prompty',
      '---\nmodel: { configuration: { api_key: secret } }\nsample: { a: secret }\n---\nHi',
    );
    expect(JSON.stringify(store(study))).not.toContain('secret');
  });

  test('keeps what `keep` lists, also with a template of its own', async () => {
    const text =
      '---\npopulation: { file: all.json, keep: work.job }\n---\n{{#each drugs}}{{name}}{{/each}}';
    const { study } = await loadStudyText(text, { 'all.json': JSON.stringify([ann]) });
    expect(store(study).population.personas).toEqual([
      { name: 'Ann', work: { job: 'cook' }, drugs: [{ name: 'A' }] },
    ]);
  });

  test('is stale after an edit of the prompt or its data, and after no other', async () => {
    const files = { 'a.json': JSON.stringify(ann) };
    const { study, directory } = await loadLinked('a.py', source, P, {
      keys: 'persona: a.json',
      files,
    });
    const path = join(directory, 'a.persona');
    writeFileSync(path, study.template.file.text);
    const isStaleAfter = async (name, text) => {
      writeFileSync(join(directory, name), text);
      return (await compareWithFile(store(study), path, disk)).isStale;
    };
    expect(await isStaleAfter('a.py', `import os\n${source.replace('secret-1', 'new')}`)).toBe(
      false,
    );
    expect(diffPrompts(study.template, (await requireStudy(path, {})).template)).toEqual([]);
    expect(await isStaleAfter('a.json', JSON.stringify({ ...ann, phone: 1 }))).toBe(false);
    expect(await isStaleAfter('a.json', JSON.stringify(bo))).toBe(true);
    await isStaleAfter('a.json', files['a.json']);
    expect(await isStaleAfter('a.py', source.replace('brief', 'kind'))).toBe(true);
    expect(diffPrompts(study.template, (await requireStudy(path, {})).template)).toMatchObject([
      { file: 'a.py' },
    ]);
  });

  test('never starts if one case lacks a value', async () => {
    const files = {
      'cases/a.json': JSON.stringify(ann),
      'cases/b.json': JSON.stringify({ ...bo, work: {} }),
    };
    const { messages } = await loadLinked('a.py', source, P, { keys: 'population: cases/', files });
    expect(messages[0]).toMatch(/^a\.py:5:\d+: error: For b\.json: "case\.work\.job" has no value/);
  });
});

test.each([
  'prompt: ../outside/a.txt',
  'prompt: link.txt',
  'prompt: include.j2',
  'persona: ../outside/a.json',
  'population: ../outside',
])('%s needs an allowed path', async (keys) => {
  const root = createTempDirectory({
    'project/.git/HEAD': '',
    'project/a.persona': `---\n${keys}\n---\nHi`,
    'project/include.j2': '{% include "../outside/a.txt" %}',
    'outside/a.txt': 'a',
    'outside/a.json': '{}',
  });
  symlinkSync(join(root, 'outside/a.txt'), join(root, 'project/link.txt'));
  const path = join(root, 'project/a.persona');
  await expect(requireStudy(path, {})).rejects.toThrow('outside the project');
  await requireStudy(path, { allowedPaths: [join(root, 'outside')] });
});

test('a selection gives the innermost symbol that holds it, and a study that loads', async () => {
  const text =
    'def ask(case, mood, log=None):\n    text = f"I am {case.name}, {mood}."\n    return send(text)\nx = send("Inline")';
  const select = (words) =>
    findSelectedPrompt(
      { path: 'a.py', text },
      { start: text.indexOf(words), end: text.indexOf(words) + words.length },
    );
  const { symbol, prompt } = await select('I am');
  expect([symbol, listMissingPaths(prompt, {})]).toEqual(['ask.text', ['case.name', 'mood']]);
  await expect(select('Inline')).rejects.toThrow('cannot compute "send"');
  const typed: [string, string][] = [
    ['case.name', 'Ann: #1'],
    ['mood', '007'],
  ];
  const { study } = await loadStudyText(
    createLinkedPersona({ file: 'a.py', symbol }, undefined, typed),
    { 'a.py': text },
  );
  expect(getMessages(study)[0].content).toBe('I am Ann: #1, 007.');
});

test('the clinic example sends what its function returns', async () => {
  const { study, problems } = await loadStudy(
    await readSourceFile('examples/clinic/clinic.persona'),
  );
  expect(problems).toEqual([]);
  expect(getMessages(study)[0].content).toBe(
    'You are Maria, a 34-year-old teacher, talking to your doctor.\nFor two months you have had daily worry, a racing heart, poor sleep.\nAnswer in one short sentence, as JSON: {"utterance": "..."}',
  );
});
