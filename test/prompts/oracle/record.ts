/**
 * Writes expected.json with each syntax's own engine:
 *
 *     node test/prompts/oracle/record.ts PYTHON LEGACY_PYTHON NPM_DIRECTORY
 *
 * PYTHON (3.15) has jinja2 3.1.6 and prompty 2.1.0, LEGACY_PYTHON has prompty 0.1.50, and
 * NPM_DIRECTORY has dotprompt 1.1.3.
 */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { transformSync } from 'esbuild';
import Handlebars from 'handlebars';
import Mustache from 'mustache';
import * as cases from './cases.ts';

const [python, legacyPython, npmDirectory] = process.argv.slice(2);
const { Dotprompt } = createRequire(join(npmDirectory, 'index.js'))('dotprompt');
const { PERSONA, PARTIALS } = cases;
const persona = JSON.parse(PERSONA);

function runPython(kind, list, program = python) {
  const input = JSON.stringify([kind, list, PERSONA, PARTIALS]);
  return JSON.parse(
    execFileSync(program, [join(import.meta.dirname, 'record.py')], { input, encoding: 'utf8' }),
  );
}

function runJavaScript(source) {
  const { code } = transformSync(source.replace('export ', ''), { loader: 'ts' });
  const prompt = runInNewContext(`${code}; PROMPT`, { ...persona });
  return typeof prompt === 'function' ? prompt(persona) : prompt;
}

async function runDotprompt(source) {
  const engine = new Dotprompt({ partials: { tone: PARTIALS['_tone.prompt'] } });
  const { messages } = await engine.render(source, { input: persona });
  return messages.map(({ role, content }) => ({
    role: role.replace('model', 'assistant'),
    content: content.map(({ text = '' }) => text).join(''),
  }));
}

const expected = {
  python: runPython('python', cases.PYTHON),
  javascript: cases.JAVASCRIPT.map(runJavaScript),
  jinja: runPython('jinja', cases.JINJA),
  handlebars: cases.HANDLEBARS.map((source) =>
    Handlebars.compile(source)(persona, { partials: { tone: PARTIALS['tone.hbs'] } }),
  ),
  mustache: cases.MUSTACHE.map((source) =>
    Mustache.render(source, persona, { tone: PARTIALS['tone.mustache'] }),
  ),
  dotprompt: await Promise.all(cases.DOTPROMPT.map(runDotprompt)),
  prompty: runPython('prompty', cases.PROMPTY),
  legacyPrompty: runPython('legacyPrompty', cases.LEGACY_PROMPTY, legacyPython),
};
writeFileSync(join(import.meta.dirname, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
