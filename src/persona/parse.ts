import Handlebars from 'handlebars';
import { LIMITS } from '../input/limits.ts';
import type { InputError, Span } from '../input/problem.ts';
import type { TemplateText } from './template-text.ts';

/** The parser's errors give no column, but its lexer remembers where it stopped. */
const { Parser } = Handlebars as unknown as {
  Parser: { lexer: { yylloc: { first_line: number; first_column: number } } };
};

export const LITERAL_BRACES_HINT = 'For plain braces, write \\{{.';

/** The syntax tree, with its white space as written. Throws an InputError on bad syntax. */
export function parseTemplate(source: TemplateText): hbs.AST.Program {
  checkSize(source);
  const nul = source.file.text.indexOf('\0');
  if (nul >= 0) {
    throw source.createError('The file is not UTF-8 text. Save it as UTF-8.', {
      start: nul,
      end: nul,
    });
  }
  try {
    return Handlebars.parseWithoutProcessing(source.text);
  } catch {
    const { first_line: line, first_column: column } = Parser.lexer.yylloc;
    throw explainSyntaxError(source, source.getOffset({ line, column }));
  }
}

function checkSize(source: TemplateText): void {
  const { templateTags, charactersInTag, charactersInAllTags } = LIMITS;
  const tags = /(?<!\\)\{\{(?:~?!--[^]*?(?:--~?\}\}|$)|[^]*?(?:\}\}|$))/g;
  tags.lastIndex = source.start;
  let [count, characters] = [0, 0];
  for (const { 0: tag, index } of source.file.text.matchAll(tags)) {
    const span = { start: index, end: index + 2 };
    const length = /^\{\{~?!/.test(tag) ? 0 : tag.length;
    if (length > charactersInTag) {
      const message = `This tag runs past ${charactersInTag} characters. Does it need "}}" to end it?`;
      throw source.createError(`${message} ${LITERAL_BRACES_HINT}`, span);
    }
    if (++count > templateTags || (characters += length) > charactersInAllTags) {
      const message = `The template has more than ${templateTags} tags, or ${charactersInAllTags} characters in them.`;
      throw source.createError(message, span);
    }
  }
}

function explainSyntaxError(source: TemplateText, errorOffset: number): InputError {
  const open: { name: string; span: Span }[] = [];
  const tags = /(?<!\\)\{\{(?:!--[^]*?--~?\}\}|~?\s*([#/^]?)[*>]?\s*([^\s{}~]*)[^{}]*(\}\})?)/g;
  tags.lastIndex = source.start;
  let errorSpan: Span = { start: errorOffset, end: errorOffset + 1 };
  for (const tag of source.file.text.matchAll(tags)) {
    const [whole, sign, name = '', closed] = tag;
    const span = { start: tag.index, end: tag.index + whole.split('\n', 1)[0]!.length };
    if (span.start <= errorOffset) errorSpan = span;
    if (sign === undefined || source.file.text[span.start + 2] === '{') continue;
    if (!closed)
      return source.createError(`This tag needs "}}" to end it. ${LITERAL_BRACES_HINT}`, span);
    if (sign === '#' || (sign === '^' && name)) open.push({ name, span });
    if (name === 'else' && open.length === 0) {
      return source.createError('{{else}} belongs inside a block such as {{#if}}.', span);
    }
    if (sign !== '/') continue;
    const block = open.pop();
    if (!block) return source.createError(`{{/${name}}} has no {{#${name}}} before it.`, span);
    if (block.name !== name) {
      return source.createError(
        `{{#${block.name}}} is still open. Write {{/${block.name}}} here.`,
        span,
      );
    }
  }
  const unclosed = open.pop();
  if (unclosed) {
    return source.createError(
      `This block is not closed. Add {{/${unclosed.name}}}.`,
      unclosed.span,
    );
  }
  const example = 'A tag looks like {{age}}, {{[job title]}} or {{role "user"}}.';
  return source.createError(
    `This tag cannot be read. ${example} ${LITERAL_BRACES_HINT}`,
    errorSpan,
  );
}
