/**
 * Renders with Handlebars and mustache.js themselves. Values and role tags are written between
 * delimiters that no data can hold, so data keeps its mark and never starts a message.
 */
import { randomUUID } from 'node:crypto';
import Handlebars from 'handlebars';
import Mustache from 'mustache';
import { LIMITS } from '../../input/limits.ts';
import { InputError, getErrorMessage, type SourceFile, type Span } from '../../input/problem.ts';
import { MappedText } from '../mapped-text.ts';
import {
  createPromptError,
  type EngineTemplate,
  type Expression,
  type TextPiece,
} from '../prompt.ts';
import { parseRole } from '../roles.ts';
import { describeMissingVariable } from './evaluate.ts';
import { EvaluationError, toPlainValue } from './values.ts';

/** The number of arguments of each helper of Handlebars and of dotprompt. */
export const HELPER_PARAMETERS: Record<string, number> = {
  if: 1,
  unless: 1,
  each: 1,
  with: 1,
  lookup: 2,
  ifEquals: 2,
  unlessEquals: 2,
  json: 1,
  role: 1,
  section: 1,
  history: 0,
  media: 0,
};

const DELIMITER = `\0${randomUUID()}`;

type Call = Pick<hbs.AST.MustacheStatement, 'path' | 'params' | 'hash'>;
type Options = Omit<Handlebars.HelperOptions, 'data'> & { data: { $output: Output } };

/** Undefined if the tag only names a value. */
export function getHelperName({ path, params, hash }: Call): string | undefined {
  const name = String((path as hbs.AST.PathExpression | undefined)?.original);
  return params.length > 0 || hash || Object.hasOwn(HELPER_PARAMETERS, name) ? name : undefined;
}

export function createSpanFinder(text: string): (node: hbs.AST.Node) => Span {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const getOffset = ({ line, column }: hbs.AST.Position): number =>
    (lineStarts[line - 1] ?? 0) + column;
  return ({ loc }) => ({ start: getOffset(loc.start), end: getOffset(loc.end) });
}

/** What one rendering has written between delimiters. */
class Output {
  private readonly marks: Omit<TextPiece, 'text'>[] = [];
  private characters = 0;
  private steps = 0;
  readonly template: EngineTemplate;
  readonly variables: object;
  readonly files: readonly SourceFile[];

  constructor(template: EngineTemplate, variables: object, files: readonly SourceFile[]) {
    this.template = template;
    this.variables = variables;
    this.files = files;
  }

  countStep(text = ''): string {
    if (
      ++this.steps > LIMITS.renderSteps ||
      (this.characters += text.length) > 50 * LIMITS.renderedCharacters
    )
      throw new EvaluationError('The template takes too many steps. Check its loops.');
    return text;
  }

  mark(text: string, mark: Omit<TextPiece, 'text'>): string {
    // A last line end stays outside, where a partial's indentation looks for it.
    const inside = this.countStep(text).replace(/\n$/, '');
    const marked = [this.marks.push(mark) - 1, inside]
      .map((each) => `${DELIMITER}${each}`)
      .join('');
    return (inside && marked + DELIMITER) + text.slice(inside.length);
  }

  print(
    value: unknown,
    name: string,
    escape: ((text: string) => string) | false,
    fail: (message: string) => never,
  ): string {
    if (value === undefined && !this.template.optional.includes(name.split('.')[0]!))
      fail(describeMissingVariable(name, this.variables));
    // eslint-disable-next-line @typescript-eslint/no-base-to-string
    const text = String(value ?? '');
    const isEscaped =
      escape && this.template.escapeHtml && !(value instanceof Handlebars.SafeString);
    return this.mark(isEscaped ? escape(text) : text, { variable: name });
  }

  toText(rendered: string): MappedText {
    const pieces = rendered.split(DELIMITER).flatMap((text, index, all): TextPiece[] => {
      if (index % 3 === 1) return [];
      return [index % 3 === 0 ? { text } : { ...this.marks[Number(all[index - 1])], text }];
    });
    return new MappedText(pieces);
  }
}

export function renderEngine(
  template: EngineTemplate,
  getSource: (source: Expression) => MappedText,
  variables: Record<string, unknown>,
  files: readonly SourceFile[],
): MappedText {
  const output = new Output(template, toPlainValue(variables) as object, files);
  if (!renderers.has(template)) {
    const partials = Object.entries(template.partials).map(
      ([name, each]) => [name, getSource(each)] as const,
    );
    const create =
      template.engine === 'mustache' ? createMustacheRenderer : createHandlebarsRenderer;
    renderers.set(template, create(getSource(template.source), new Map(partials)));
  }
  try {
    return output.toText(renderers.get(template)!(output));
  } catch (error) {
    throw error instanceof InputError ? error : new EvaluationError(getErrorMessage(error));
  }
}

type Renderer = (output: Output) => string;
const renderers = new WeakMap<EngineTemplate, Renderer>();

function createHandlebarsRenderer(
  source: MappedText,
  partialSources: Map<string, MappedText>,
): Renderer {
  const tags: { node: hbs.AST.MustacheStatement; source: MappedText }[] = [];
  /** Turns each `{{...}}` into `{{$tag index value}}`. */
  const rewrite = (program: hbs.AST.Program | undefined, text: MappedText): void => {
    for (const statement of program?.body ?? []) {
      const block = statement as hbs.AST.BlockStatement;
      for (const inner of [block.program, block.inverse]) rewrite(inner, text);
      if (statement.type !== 'MustacheStatement') continue;
      const node = { ...statement } as hbs.AST.MustacheStatement;
      const index = tags.push({ node, source: text }) - 1;
      const helper = getHelperName(node);
      const isBoundary = /^(?:role|section|history|media)$/.test(helper ?? '');
      const name = String((node.path as hbs.AST.PathExpression).original);
      // `{{"first name"}}` names a variable.
      const path = node.path.type === 'PathExpression' ? node.path : createPath(name, node.loc);
      const value = helper === undefined ? path : { ...node, type: 'SubExpression' };
      const params = [
        { type: 'NumberLiteral', value: index, original: index, loc: node.loc },
        ...(isBoundary ? [] : [value]),
      ];
      Object.assign(statement, {
        path: createPath('$tag', node.loc),
        params,
        hash: undefined,
        escaped: false,
      });
    }
  };
  const compile = (text: MappedText): Handlebars.TemplateDelegate => {
    const tree = Handlebars.parseWithoutProcessing(text.value);
    rewrite(tree, text);
    return Handlebars.compile(tree, { noEscape: true });
  };

  const writeTag = (index: number, value: unknown, output: Output): string => {
    const { node, source: text } = tags[index]!;
    const fail = (message: string): never => {
      const { start, end } = createSpanFinder(text.value)(node);
      throw createPromptError(output.files, text.getOrigin(start, end), message);
    };
    const helper = getHelperName(node);
    const first = (node.params[0] ?? node.path) as hbs.AST.PathExpression | hbs.AST.StringLiteral;
    if (helper === 'media') fail('This adds an image or another file, and only text can be sent.');
    if (helper === 'role' && first.type !== 'StringLiteral')
      fail('Data never starts a message. Write the role in the tag.');
    if (helper === 'role') return output.mark(' ', { boundary: parseRole(first.original) });
    // With no history, what follows it is the model's turn.
    if (helper === 'history' || helper === 'section')
      return output.mark(' ', { boundary: helper === 'history' ? 'assistant' : helper });
    return output.print(
      value,
      String(first.original),
      node.escaped && Handlebars.escapeExpression,
      fail,
    );
  };
  const helpers = {
    $tag: (index: number, ...rest: unknown[]) =>
      writeTag(index, rest[0], (rest.at(-1) as Options).data.$output),
    json: (value: unknown, { hash }: Options) =>
      value === undefined
        ? value
        : new Handlebars.SafeString(
            JSON.stringify(value, null, (hash as { indent?: number }).indent),
          ),
    ifEquals(this: unknown, a: unknown, b: unknown, options: Options): string {
      return (a === b ? options.fn : options.inverse)(this);
    },
    unlessEquals(this: unknown, a: unknown, b: unknown, options: Options): string {
      return (a === b ? options.inverse : options.fn)(this);
    },
    each(this: unknown, list: unknown, options: Options): unknown {
      const fn: Options['fn'] = (...args) => options.data.$output.countStep(options.fn(...args));
      return Handlebars.helpers.each!.call(this, list, { ...options, fn }) as unknown;
    },
  };
  const main = compile(source);
  const partials = Object.fromEntries(
    Array.from(partialSources, ([name, text]) => [name, compile(text)]),
  );
  return (output) =>
    main(output.variables, {
      helpers,
      partials,
      // dotprompt's context, as in {{@user.name}}, is the persona too.
      data: { ...output.variables, root: output.variables, $output: output },
      // Saying so stops Handlebars from logging each refusal.
      allowProtoPropertiesByDefault: false,
      allowProtoMethodsByDefault: false,
    });
}

function createPath(name: string, loc: hbs.AST.SourceLocation): object {
  return { type: 'PathExpression', parts: [name], original: name, depth: 0, loc };
}

function createMustacheRenderer(
  source: MappedText,
  partialSources: Map<string, MappedText>,
): Renderer {
  const writer = new Mustache.Writer();
  const partials = Object.fromEntries(
    Array.from(partialSources, ([name, { value }]) => [name, value]),
  );
  return (output) => {
    const print = (isEscaped: boolean) => (token: string[], context: Mustache.Context) => {
      const [, name, start, end] = token as unknown as [string, string, number, number];
      const fail = (message: string): never => {
        const text = [source, ...partialSources.values()].find(({ value }) =>
          value.slice(start, end).includes(name),
        );
        throw createPromptError(
          output.files,
          text?.getOrigin(start, end) ?? source.getOrigin(0, 0),
          message,
        );
      };
      return output.print(context.lookup(name), name, isEscaped && Mustache.escape, fail);
    };
    const renderTokens: typeof writer.renderTokens = (...args) =>
      output.countStep(Mustache.Writer.prototype.renderTokens.apply(writer, args));
    Object.assign(writer, {
      escapedValue: print(true),
      unescapedValue: print(false),
      renderTokens,
    });
    return writer.render(source.value, output.variables, partials);
  };
}
