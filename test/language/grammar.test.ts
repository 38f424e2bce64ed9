import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { expect, it } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';

const wasm = createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm');
const GRAMMARS = {
  'source.persona': JSON.parse(
    readFileSync(getPackagePath('syntaxes/persona.tmLanguage.json'), 'utf8'),
  ),
  // Like the real one, it has constructs that run on until something ends them.
  'source.yaml': { scopeName: 'source.yaml', patterns: [{ begin: '"', end: '"', name: 'string' }] },
};
const grammar = await new textmate.Registry({
  onigLib: oniguruma.loadWASM(readFileSync(wasm)).then(() => oniguruma),
  loadGrammar: async (scope) => GRAMMARS[scope],
}).loadGrammar('source.persona');

/** The innermost scope of the last `part` of `text`. */
function getScope(text, part) {
  let ruleStack = textmate.INITIAL;
  let scope;
  for (const line of text.split('\n')) {
    const result = grammar.tokenizeLine(line, ruleStack);
    ruleStack = result.ruleStack;
    const index = line.lastIndexOf(part);
    if (index >= 0) scope = result.tokens.find(({ endIndex }) => endIndex > index).scopes.at(-1);
  }
  return scope;
}

it.each([
  ['---\ntrials: 3\n---\nHi', 'trials', 'meta.embedded.block.frontmatter'],
  ['---\na: "never closed\n---\nHi', 'Hi', 'source.persona'],
  ['---\n---\n{{age}}', 'age', 'variable.other.persona'],
  ['# MIT\n\n---\ntrials: 3\n---\nHi', 'trials', 'meta.embedded.block.frontmatter'],
  ['<!--\nMIT\n-->\n---\ntrials: 3\n---\nHi', 'trials', 'meta.embedded.block.frontmatter'],
  ['{{!-- MIT --}}\n---\ntrials: 3\n---\nHi', 'trials', 'meta.embedded.block.frontmatter'],
  ['# MIT\n---\ntrials: 3\n---\n---\nnot: yaml', 'not', 'source.persona'],
  ['# MIT\n---\ntrials: 3\n---\n{{age}}', 'age', 'variable.other.persona'],
  ['# Role\n---\nYou are {{age}}.\nnot: yaml', 'not', 'source.persona'],
  ['Hi\n---\nnot: yaml\n---', 'not', 'source.persona'],
  ['{{role "system"}}', 'role', 'keyword.control.role.persona'],
  ['{{role "system"}}', 'system', 'string.quoted.persona'],
  ['{{role}}', 'role', 'variable.other.persona'],
  ['{{> questions}}', 'questions', 'entity.name.function.partial.persona'],
  ['{{#if âge}}', 'if', 'keyword.control.persona'],
  ['{{#if âge}}', 'âge', 'variable.other.persona'],
  ['{{[job title]}}', 'title', 'variable.other.persona'],
  ['{{!-- {{a}} still --}}', 'still', 'comment.block.persona'],
  ['\\{{plain}}', 'plain', 'source.persona'],
])('in %j, colours %j as %s', (text, part, scope) => {
  expect(getScope(text, part)).toBe(scope);
});
