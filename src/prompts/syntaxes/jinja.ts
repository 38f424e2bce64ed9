/** Jinja's tags and white space. Each tag keeps its offsets, which the expression parser lacks. */
import { LIMITS } from '../../input/limits.ts';
import type { MappedText } from '../mapped-text.ts';
import type { Expression, Origin, TagKind } from '../prompt.ts';
import { getConstantKey } from '../runtime/evaluate.ts';
import { PYTHON_SPACE } from '../runtime/python-format.ts';
import { createConcat, createText, type Compiler, type EngineOptions } from './compiler.ts';
import { compileJinjaExpression, compileJinjaLoop } from './jinja-expressions.ts';

type Token =
  | { kind: 'text'; text: MappedText }
  | { kind: '{{' | '{%' | '{#'; content: string; start: number; end: number };
type Tag = Exclude<Token, { kind: 'text' }>;

const CLOSERS = { '{{': '}}', '{%': '%}', '{#': '#}' };

export async function compileJinja(
  compiler: Compiler,
  template: MappedText,
  options: EngineOptions,
  depth = 0,
): Promise<Expression> {
  compiler.dialect = 'jinja';
  compiler.templates.push(template);
  const hasLineEnd = !options.keepTrailingNewline && template.value.endsWith('\n');
  const source = template.addQuoting('jinja').slice(0, template.value.length - +hasLineEnd);
  const tokens = scanTemplate(compiler, source, options).reverse();
  const getOrigin = (tag: Tag, last = tag): Origin => source.getOrigin(tag.start, last.end);

  /** Up to the first of `closers`, which is returned too. */
  async function parseBody(
    level: number,
    opener?: Tag,
    ...closers: string[]
  ): Promise<[Expression, Tag]> {
    if (level > LIMITS.nesting)
      compiler.fail(getOrigin(opener!), `The template is nested more than ${LIMITS.nesting} deep.`);
    const parts: Expression[] = [];
    const body = createConcat(parts, opener ? getOrigin(opener) : source.getOrigin());
    for (let token; (token = tokens.pop());) {
      if (token.kind === 'text') parts.push(createText(token.text));
      else if (token.kind === '{%' && closers.includes(splitKeyword(token)[0]))
        return [body, token];
      else parts.push(await parseTag(token, level + 1));
    }
    if (opener)
      compiler.fail(getOrigin(opener), `This block is not closed. Add {% ${closers.at(-1)} %}.`);
    return [body, opener!];
  }

  async function parseIf(tag: Tag, level: number): Promise<[Expression, Tag]> {
    const origin = getOrigin(tag);
    const test = compileJinjaExpression(compiler, splitKeyword(tag)[1], origin);
    const [then, next] = await parseBody(level, tag, 'elif', 'else', 'endif');
    const [keyword] = splitKeyword(next);
    let [otherwise, last] = [createConcat([], origin), next];
    if (keyword === 'elif') [otherwise, last] = await parseIf(next, level);
    if (keyword === 'else') [otherwise, last] = await parseBody(level, tag, 'endif');
    return [{ type: 'if', test, then, otherwise, origin }, last];
  }

  async function parseTag(tag: Tag, level: number): Promise<Expression> {
    const origin = getOrigin(tag);
    const createTag = (kind: TagKind, value: Expression, last = tag): Expression => ({
      type: 'tag',
      kind,
      value,
      origin: getOrigin(tag, last),
    });
    const compile = (text: string): Expression => compileJinjaExpression(compiler, text, origin);
    if (tag.kind === '{#') return createTag('marker', createConcat([], origin));
    if (tag.kind === '{{') return createTag('placeholder', compile(tag.content));
    const [keyword, rest] = splitKeyword(tag);
    if (keyword === 'if') return createTag('block', ...(await parseIf(tag, level)));
    if (keyword === 'raw') return createTag('block', ...(await parseBody(level, tag, 'endraw')));
    if (keyword === 'for') {
      const header = compileJinjaLoop(compiler, rest, origin);
      const [body, next] = await parseBody(level, tag, 'else', 'endfor');
      const hasElse = splitKeyword(next)[0] === 'else';
      const [otherwise, last] = hasElse ? await parseBody(level, tag, 'endfor') : [undefined, next];
      return createTag('block', { type: 'loop', ...header, body, otherwise, origin }, last);
    }
    const [, name, assigned] = /^(\w+)\s*(?:=([^]+))?$/.exec(rest) ?? [];
    if (keyword === 'set' && name) {
      const [value, last] = assigned
        ? [compile(assigned), tag]
        : await parseBody(level, tag, 'endset');
      return createTag('marker', { type: 'set', name, value, origin }, last);
    }
    const path =
      keyword === 'include' && /^(["']).*\1$/.test(rest) && getConstantKey(compile(rest));
    if (path) {
      const included = await compiler.includeFile([path], origin, depth + 1);
      const value = await compileJinja(compiler, included, options, depth + 1);
      const steps: Expression[] = [{ type: 'return', value, origin }];
      return createTag('marker', { type: 'sequence', isFunction: true, steps, origin });
    }
    if (/^(?:end|else$|elif$)/.test(keyword))
      compiler.fail(origin, `{% ${keyword} %} matches no open block.`);
    return compiler.fail(
      origin,
      `This {% ${keyword} %} tag is not supported. Use if, for, set, raw or include.`,
    );
  }

  return (await parseBody(0))[0];
}

function splitKeyword({ content }: Tag): [keyword: string, rest: string] {
  const [, keyword, rest] = /^(\w*)\s*([^]*)$/.exec(content)!;
  return [keyword!, rest!];
}

function scanTemplate(compiler: Compiler, source: MappedText, options: EngineOptions): Token[] {
  const tokens: Token[] = [];
  const text = source.value;
  let [offset, isRaw] = [0, false];
  for (;;) {
    const opener: RegExp = isRaw ? /(\{%)([-+]?)(?=\s*endraw\s*[-+]?%\})/g : /(\{[{%#])([-+]?)/g;
    opener.lastIndex = offset;
    const match = opener.exec(text);
    if (!match) return [...tokens, { kind: 'text', text: source.slice(offset) }];
    const [kind, start] = [match[1] as Tag['kind'], match.index];
    const closer =
      kind === '{#'
        ? text.indexOf('#}', opener.lastIndex)
        : findCloser(text, opener.lastIndex, CLOSERS[kind]);
    if (closer < 0)
      compiler.fail(
        source.getOrigin(start, start + 2),
        `This tag needs "${CLOSERS[kind]}" to end it.`,
      );
    if (
      tokens.length > 2 * LIMITS.templateTags ||
      (kind !== '{#' && closer - start > LIMITS.charactersInTag)
    ) {
      const message = `A template may have ${LIMITS.templateTags} tags of ${LIMITS.charactersInTag} characters.`;
      compiler.fail(source.getOrigin(start, start + 2), message);
    }

    let before = source.slice(offset, start);
    const lineStart = start && text.lastIndexOf('\n', start - 1) + 1;
    const startsLine = lineStart >= offset && text.slice(lineStart, start).trim() === '';
    if (match[2] === '-') before = before.trim(PYTHON_SPACE, 'end');
    else if (!match[2] && kind !== '{{' && options.lstripBlocks && startsLine)
      before = source.slice(offset, lineStart);
    const inside = text.slice(opener.lastIndex, closer);
    const sign = /[-+]$/.exec(inside)?.[0];
    const content = (sign ? inside.slice(0, -1) : inside).trim();
    offset = closer + 2;
    tokens.push({ kind: 'text', text: before }, { kind, content, start, end: offset });
    isRaw = kind === '{%' && content === 'raw';
    if (sign === '-') while (offset < text.length && PYTHON_SPACE.test(text[offset]!)) offset++;
    else if (!sign && kind !== '{{' && !isRaw && options.trimBlocks && text[offset] === '\n')
      offset++;
  }
}

/** The offset of `closer` outside any string and any braces, or -1. */
function findCloser(text: string, start: number, closer: string): number {
  const tokens = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|[%{}]/g;
  tokens.lastIndex = start;
  for (let depth = 0, match; (match = tokens.exec(text));) {
    if (depth <= 0 && text.startsWith(closer, match.index)) return match.index;
    if (match[0] === '{') depth++;
    if (match[0] === '}') depth--;
  }
  return -1;
}
