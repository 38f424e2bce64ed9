/** From an application's file to a `LinkedPrompt`. Each parser is loaded when a file needs it. */
import { basename, extname } from 'node:path';
import { InputError, type SourceFile } from '../input/problem.ts';
import type { PromptLink } from './keys.ts';
import { MappedText } from './mapped-text.ts';
import {
  listNodes,
  type Expression,
  type LinkedPrompt,
  type Origin,
  type Syntax,
} from './prompt.ts';
import { isDictionary, listEntries } from './runtime/values.ts';
import { Compiler, createText, type FileAccess } from './syntaxes/compiler.ts';
import {
  compileDotprompt,
  compilePrompty,
  type CompiledPrompt,
  type PromptSettings,
} from './syntaxes/prompt-files.ts';
import { compileFormatString, isFormatString } from './syntaxes/python-strings.ts';
import type { SourceCode } from './syntaxes/source-code.ts';
import { listVariableUses } from './variables.ts';

const EXTENSIONS: [RegExp, Syntax][] = [
  [/^\.py[iw]?$/, 'python'],
  [/^\.[cm]?[jt]sx?$/, 'javascript'],
  [/^\.json$/, 'messages'],
  [/^\.(?:j2|jinja2?)$/, 'jinja'],
  [/^\.(?:hbs|handlebars)$/, 'handlebars'],
  [/^\.mustache$/, 'mustache'],
  [/^\.prompt$/, 'dotprompt'],
  [/^\.prompty$/, 'prompty'],
  [/^\.(?:txt|text|md|markdown)?$/, 'text'],
];

export function getSyntaxFromPath(path: string): Syntax | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(extname(path).toLowerCase()))?.[1];
}

/** An error in the link itself, which belongs at one of its keys. */
export class LinkError extends Error {
  readonly key: keyof PromptLink;

  constructor(key: keyof PromptLink, message: string) {
    super(message);
    this.key = key;
  }
}

/** Undefined for a syntax whose whole file is the template. */
export async function parseSourceCode(
  compiler: Compiler,
  syntax: Syntax | undefined,
): Promise<SourceCode<unknown> | undefined> {
  if (syntax === 'python') return new (await import('./syntaxes/python.ts')).PythonSource(compiler);
  if (syntax !== 'javascript' && syntax !== 'messages') return undefined;
  return new (await import('./syntaxes/javascript.ts')).JavaScriptSource(
    compiler,
    syntax === 'messages',
  );
}

/** Throws an InputError at a line of the file, or a LinkError. */
export async function compilePrompt(
  file: SourceFile,
  link: Omit<PromptLink, 'file'>,
  access?: FileAccess,
): Promise<{ prompt: LinkedPrompt; settings: PromptSettings }> {
  const [name, fileSyntax] = [basename(file.path), getSyntaxFromPath(file.path)];
  let syntax = link.syntax ?? fileSyntax;
  if (!syntax)
    throw new LinkError(
      'file',
      `The extension of ${name} gives no syntax. Add one, such as "syntax: text".`,
    );
  // In a source file, `syntax` is that of the string. A text file may hold a Python format string.
  const isCode = ['python', 'javascript', 'messages'].includes(fileSyntax ?? '');
  const host = isCode ? fileSyntax : syntax === 'python' && !link.symbol ? undefined : syntax;
  const compiler = new Compiler(file, access);
  const code = await parseSourceCode(compiler, host);

  let compiled: CompiledPrompt;
  if (code) {
    const symbol =
      host === 'messages' ? ['default', link.symbol ?? []].flat().join('.') : link.symbol;
    if (!symbol)
      throw new LinkError('file', `Name the prompt in ${name}, as "symbol: SYSTEM_PROMPT".`);
    const root = code.compileSymbol(symbol);
    if (!root) throw new LinkError('symbol', `${name} ${code.describeUnknownSymbol(link.symbol!)}`);
    syntax = link.syntax ?? compiler.impliedSyntax ?? syntax;
    const isTemplate =
      syntax === 'python'
        ? host !== 'python' || isUsedAsFormat(compiler, code, root, symbol)
        : syntax !== host && syntax !== 'text';
    compiled = {
      root: isTemplate
        ? await compileStrings(compiler, compiler.evaluateConstant(root), root.origin, syntax, link)
        : root,
    };
  } else if (link.symbol) {
    throw new LinkError('symbol', `All of ${name} is the prompt, so it takes no symbol.`);
  } else compiled = await compileTemplate(compiler, compiler.getFileText(), syntax, link);

  const { root, settings = {}, defaults = {}, isLegacyPrompty } = compiled;
  const variables = [...listVariableUses(root), ...compiler.engineVariables];
  const usedDefaults = Object.entries(defaults).filter(([key]) =>
    variables.some((use) => use.name === key),
  );
  if (link.input !== undefined && !variables.some((use) => use.name === link.input))
    throw new LinkError('input', `The prompt in ${name} has no variable "${link.input}".`);
  const { input, personaAs } = link;
  const files = blankFiles(compiler, root);
  const prompt = {
    syntax,
    dialect: compiler.dialect,
    files,
    root,
    variables,
    defaults: Object.fromEntries(usedDefaults),
  };
  return { prompt: { ...prompt, isLegacyPrompty, input, personaAs }, settings };
}

/** A constant is a format string if the file formats it, or if it has fields and nothing else in braces. */
function isUsedAsFormat(
  compiler: Compiler,
  code: SourceCode<unknown>,
  root: Expression,
  symbol: string,
): boolean {
  const name = symbol.split('.').at(-1)!.replace(/\W/g, '');
  const calls = compiler.files[0]!.text.matchAll(
    new RegExp(`\\b${name}(?:["']\\])?\\s*\\.format(?:_map)?\\(`, 'g'),
  );
  // `text = text.format(...)` is part of the symbol's value already.
  const definitions = code.listSymbols().filter((each) => each.symbol === symbol);
  for (const { index } of calls)
    if (!definitions.some(({ span }) => span.start <= index && index < span.end)) return true;
  const isFormatted = (node: Expression): boolean =>
    node.type === 'variable' ||
    (node.type === 'text' && node.pieces.some(({ quoting }) => quoting?.includes('format')));
  if (listNodes(root).some(isFormatted)) return false;
  const value = compiler.evaluateConstant(root);
  const contents = Array.isArray(value)
    ? value.map((each) => isDictionary(each) && each.content)
    : [value];
  return contents.some((each) => each instanceof MappedText && isFormatString(each.value));
}

/** Compiles a string, or each string in a list of messages, as a template. */
async function compileStrings(
  compiler: Compiler,
  value: unknown,
  origin: Origin,
  syntax: Syntax,
  link: Omit<PromptLink, 'file'>,
): Promise<Expression> {
  if (value instanceof MappedText)
    return (await compileTemplate(compiler, value, syntax, link)).root;
  const empty: Origin = [origin[0], origin[1], origin[1]];
  if (Array.isArray(value)) {
    const items: Expression[] = [];
    for (const item of value)
      items.push(await compileStrings(compiler, item, origin, syntax, link));
    return { type: 'list', items, origin: empty };
  }
  if (!isDictionary(value))
    return compiler.fail(origin, 'This is neither a string nor a list of messages.');
  const entries: [string, Expression][] = [];
  for (const [key, entry] of listEntries(value)) {
    const isFixed = entry instanceof MappedText && (key === 'role' || key === 'type');
    entries.push([
      key,
      isFixed ? createText(entry) : await compileStrings(compiler, entry, origin, syntax, link),
    ]);
  }
  return { type: 'record', entries, origin: empty };
}

async function compileTemplate(
  compiler: Compiler,
  text: MappedText,
  syntax: Syntax,
  link: Omit<PromptLink, 'file'>,
): Promise<CompiledPrompt> {
  switch (syntax) {
    case 'dotprompt':
      return compileDotprompt(compiler, text);
    case 'prompty':
      return compilePrompty(compiler, text);
    case 'jinja':
      return {
        root: await (await import('./syntaxes/jinja.ts')).compileJinja(compiler, text, link),
      };
    case 'handlebars':
    case 'mustache': {
      const { compileEngineTemplate } = await import('./syntaxes/engine-templates.ts');
      const settings = { engine: syntax, escapeHtml: link.escapeHtml ?? true, optional: [] };
      return { root: await compileEngineTemplate(compiler, text, settings) };
    }
    case 'python':
      compiler.dialect = 'python';
      return { root: compileFormatString(compiler, text) };
    case 'text':
      return { root: createText(text) };
    default:
      throw new InputError(`This file cannot be read as ${syntax}.`, {
        file: compiler.files[0]!.path,
        line: 1,
      });
  }
}

/** The rest of an application's file may hold keys. Spaces take its place, so that offsets and lines hold. */
function blankFiles({ files, templates }: Compiler, root: Expression): SourceFile[] {
  const origins = listNodes(root).flatMap((node): Origin[] => {
    if (node.type === 'text') return node.pieces.flatMap(({ origin }) => (origin ? [origin] : []));
    if (node.type === 'variable') return node.name.includes('#') ? [] : [node.origin];
    const isKept =
      node.type === 'tag'
        ? node.kind === 'placeholder'
        : /^(?:constant|member|call)$/.test(node.type);
    return isKept ? [node.origin] : [];
  });
  const sources = templates.flatMap(({ pieces }) =>
    pieces.flatMap(({ origin }) => (origin ? [origin] : [])),
  );
  const all = [...origins, ...sources].sort((a, b) => a[1] - b[1]);
  return files.map(({ path, text }, index) => {
    let kept = '';
    for (const [file, start, end] of all) {
      if (file !== index || end <= kept.length) continue;
      kept += text.slice(kept.length, start).replace(/[^\r\n]/g, ' ');
      kept += text.slice(kept.length, end);
    }
    return { path, text: kept };
  });
}
