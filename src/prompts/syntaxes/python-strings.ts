/** Python's string literals, and the fields of `str.format`. */
import { MappedText } from '../mapped-text.ts';
import type { Expression, Origin } from '../prompt.ts';
import { createConcat, createConstant, createText, type Compiler } from './compiler.ts';

const SIMPLE_ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const ESCAPE = String.raw`\\(?:\r\n|[\r\n\\'"abfnrtv]|[0-7]{1,3}|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}|[NxuU])`;

/** The text at `origin`, inside a literal that starts with `opening`, such as `rf"""`. */
export function decodePythonString(
  compiler: Compiler,
  origin: Origin,
  opening: string,
): MappedText {
  const [isRaw, isFormatted] = [/r/i.test(opening), /f/i.test(opening)];
  const patterns = [
    String.raw`\r\n?`,
    ...(isRaw ? [] : [ESCAPE]),
    ...(isFormatted ? [String.raw`\{\{|\}\}`] : []),
  ];
  const quoting = [
    ...(isFormatted ? ['format'] : []),
    (isRaw ? 'r' : '') + opening.replace(/^\w+/, ''),
  ];
  const escapes = new RegExp(patterns.join('|'), 'gu');
  return MappedText.decode(
    compiler.files[0]!.text,
    origin,
    quoting,
    escapes,
    (escape, location) => {
      if (escape[0] !== '\\') return escape[0] === '\r' ? '\n' : escape[0]!;
      const code = escape.slice(1);
      if (/^[NxuU]$/.test(code))
        compiler.fail(
          location,
          `This \\${code} escape is not supported. Write the character itself.`,
        );
      if (/^[xuU]/.test(code))
        return String.fromCodePoint(Math.min(parseInt(code.slice(1), 16), 0x10ffff));
      if (/^\d/.test(code)) return String.fromCharCode(parseInt(code, 8));
      return SIMPLE_ESCAPES[code] ?? code.trim();
    },
  );
}

/** `{value!conversion:spec}`, in an f-string or a format string. */
export function createFormattedValue(
  compiler: Compiler,
  value: Expression,
  conversion: string | undefined,
  spec: Expression | undefined,
  origin: Origin,
): Expression {
  const name = conversion && { r: 'repr', s: 'str' }[conversion];
  if (conversion && !name) compiler.failUnsupported(origin, `"!${conversion}"`);
  const converted = name ? compiler.createCall(name, [value], origin) : value;
  return spec ? compiler.createCall('$format', [converted, spec], origin) : converted;
}

const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
const FIELD = new RegExp(
  String.raw`^\{(${NAME}|\d*)((?:\.${NAME}|\[[^\]]+\])*)(?:!(\w))?(?::([^{}]*))?\}$`,
  'u',
);
const TOKEN = /\{\{|\}\}|\{[^{}]*\}|[{}]/g;

/** Whether `text` has named fields, and nothing that `format` would reject. */
export function isFormatString(text: string): boolean {
  const fields = (text.match(TOKEN) ?? []).filter((token) => token !== '{{' && token !== '}}');
  return fields.length > 0 && fields.every((field) => /^\D/.test(FIELD.exec(field)?.[1] ?? ''));
}

/** `getArgument` takes a name or a position. By default each name is a variable. */
export function compileFormatString(
  compiler: Compiler,
  template: MappedText,
  getArgument?: (key: string | number, origin: Origin) => Expression | undefined,
): Expression {
  const source = template.addQuoting('format');
  compiler.templates.push(source);
  const parts: Expression[] = [];
  let [offset, position] = [0, 0];
  for (const { 0: token, index } of source.value.matchAll(TOKEN)) {
    parts.push(createText(source.slice(offset, index)));
    offset = index + token.length;
    const origin = source.getOrigin(index, offset);
    if (token === '{{' || token === '}}') {
      const [piece] = source.slice(index, offset).pieces;
      parts.push(createText(new MappedText([{ ...piece, text: token[0]!, origin }])));
      continue;
    }
    const [field, name = '', path = '', conversion, spec] = FIELD.exec(token) ?? [];
    if (!field)
      compiler.fail(
        origin,
        'str.format cannot read this field. For a plain brace, write it twice.',
      );
    const key = /^\D/.test(name) ? name : name ? Number(name) : position++;
    const variable: Expression | undefined =
      typeof key === 'string' ? { type: 'variable', name: key, origin } : undefined;
    let value =
      (getArgument ? getArgument(key, origin) : variable) ??
      compiler.fail(
        origin,
        `The field ${token} gets no argument. Name the code that calls "format" as the symbol.`,
      );
    for (const [, attribute, item] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)) {
      const member = attribute ?? (/^\d+$/.test(item!) ? Number(item) : item!);
      value = { type: 'member', object: value, key: createConstant(member, origin), origin };
    }
    value = createFormattedValue(
      compiler,
      value,
      conversion,
      spec ? createConstant(spec, origin) : undefined,
      origin,
    );
    // Deleting a "{}" would give its argument to the next one.
    parts.push({ type: 'tag', kind: name ? 'placeholder' : 'marker', value, origin });
  }
  return createConcat([...parts, createText(source.slice(offset))], source.getOrigin());
}
