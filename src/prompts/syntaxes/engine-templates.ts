/** Checks a Handlebars or Mustache template, finds its variables, and reads its partials. */
import { basename, dirname, extname, join } from 'node:path';
import Handlebars from 'handlebars';
import Mustache, { type TemplateSpans } from 'mustache';
import { LIMITS } from '../../input/limits.ts';
import { getErrorMessage, type Span } from '../../input/problem.ts';
import type { MappedText } from '../mapped-text.ts';
import type { EngineTemplate, Expression, TagKind } from '../prompt.ts';
import { parseRole } from '../roles.ts';
import { HELPER_PARAMETERS, createSpanFinder, getHelperName } from '../runtime/engines.ts';
import { createConcat, createText, type Compiler } from './compiler.ts';

interface Outline {
  /** The outermost tags, in order. */
  tags: (Span & { kind: TagKind })[];
  partials: (Span & { name: string })[];
}

export async function compileEngineTemplate(
  compiler: Compiler,
  template: MappedText,
  settings: Pick<EngineTemplate, 'engine' | 'escapeHtml' | 'optional'>,
): Promise<Expression> {
  compiler.dialect = 'javascript';
  const isMustache = settings.engine === 'mustache';
  const partials = new Map<string, Expression | null>();

  async function compileSource(text: MappedText, depth: number): Promise<Expression> {
    compiler.templates.push(text);
    const source = text.addQuoting(isMustache ? 'mustache' : 'handlebars');
    if (source.value.split('{{').length > LIMITS.templateTags)
      compiler.fail(
        source.getOrigin(0, 0),
        `The template has more than ${LIMITS.templateTags} tags.`,
      );
    const outline = (isMustache ? outlineMustache : outlineHandlebars)(compiler, source);
    for (const { name, start, end } of outline.partials) {
      if (partials.has(name)) continue;
      partials.set(name, null);
      const file = name + extname(compiler.files[0]!.path);
      const names =
        settings.engine === 'dotprompt'
          ? [join(dirname(name), `_${basename(name)}.prompt`)]
          : [file, join('partials', file)];
      const included = await compiler.includeFile(names, source.getOrigin(start, end), depth + 1);
      partials.set(name, await compileSource(included, depth + 1));
    }
    const parts = outline.tags.flatMap(({ kind, start, end }, index): Expression[] => [
      createText(source.slice(outline.tags[index - 1]?.end ?? 0, start)),
      {
        type: 'tag',
        kind,
        value: createText(source.slice(start, end)),
        origin: source.getOrigin(start, end),
      },
    ]);
    return createConcat(
      [...parts, createText(source.slice(outline.tags.at(-1)?.end ?? 0))],
      source.getOrigin(),
    );
  }

  const source = await compileSource(template, 0);
  const compiled = Object.fromEntries(partials) as Record<string, Expression>;
  return {
    type: 'engine',
    ...settings,
    source,
    partials: compiled,
    origin: template.getOrigin(0, 0),
  };
}

function outlineHandlebars(compiler: Compiler, source: MappedText): Outline {
  const findSpan = createSpanFinder(source.value);
  const fail = (node: hbs.AST.Node, message: string): never =>
    compiler.fail(source.getOrigin(findSpan(node).start, findSpan(node).end), message);
  const partials: Outline['partials'] = [];
  const inlineNames = new Set<string>();

  /** `depth` counts the blocks that change the context. */
  function visit(node: hbs.AST.Node | undefined, depth: number, isOptional = false): void {
    if (node?.type === 'Program')
      return (node as hbs.AST.Program).body.forEach((each) => visit(each, depth));
    if (node?.type === 'PathExpression') {
      const path = node as hbs.AST.PathExpression;
      const isRoot = path.data && path.parts[0] === 'root';
      const [name, member] = path.parts.slice(+isRoot);
      if (name === undefined || (!isRoot && (path.data || path.depth < depth))) return;
      const origin = source.getOrigin(findSpan(node).start, findSpan(node).end);
      return void compiler.engineVariables.push({ name, member, isOptional, origin });
    }
    if (!node || !('params' in node)) return;
    const { path, params, hash, program, inverse } = node as hbs.AST.BlockStatement;
    const helper = getHelperName(node as hbs.AST.BlockStatement);
    const [first] = params as Partial<hbs.AST.StringLiteral>[];
    if (node.type === 'PartialStatement') {
      const { name } = node as hbs.AST.PartialStatement;
      if (name.type === 'SubExpression') fail(node, "A partial's name must be written in the tag.");
      partials.push({ name: (name as hbs.AST.PathExpression).original, ...findSpan(node) });
    } else if (node.type === 'DecoratorBlock' && helper === 'inline' && first?.value)
      inlineNames.add(first.value);
    else if (/^(?:Partial|Decorator)/.test(node.type))
      fail(node, 'This kind of tag is not supported.');
    else if (helper === undefined) visit(path, depth, node.type === 'BlockStatement');
    else if (!Object.hasOwn(HELPER_PARAMETERS, helper))
      fail(
        node,
        `The helper "${helper}" is the application's own code, which is never run. Pass its result as a variable.`,
      );
    else if (params.length !== HELPER_PARAMETERS[helper])
      fail(
        node,
        `"${helper}" takes ${HELPER_PARAMETERS[helper]} arguments, but has ${params.length}.`,
      );
    else if (helper === 'role' && first!.type === 'StringLiteral' && !parseRole(first!.value!))
      fail(node, 'A role is "system", "user" or "model".');
    for (const each of [...params, ...(hash?.pairs ?? []).map(({ value }) => value)])
      visit(each, depth, node.type === 'BlockStatement');
    visit(program, /^(?:if|unless)/.test(helper ?? '') ? depth : depth + 1);
    visit(inverse, depth);
  }

  let tree: hbs.AST.Program;
  try {
    tree = Handlebars.parseWithoutProcessing(source.value);
  } catch (error) {
    const message = getErrorMessage(error);
    const line =
      (error as { lineNumber?: number }).lineNumber ?? Number(/line (\d+)/.exec(message)?.[1] ?? 1);
    const loc = { start: { line, column: 0 }, end: { line, column: 1 } };
    return fail(
      { loc } as hbs.AST.Node,
      `Handlebars cannot read this line. ${message
        .split('\n')
        .at(-1)!
        .replace(/ - \d+:\d+$/, '')}.`,
    );
  }
  visit(tree, 0);
  const tags = tree.body.flatMap((node): Outline['tags'] => {
    if (node.type === 'ContentStatement') return [];
    const isValue =
      node.type === 'MustacheStatement' &&
      !/^(?:role|history|section|media)$/.test(
        getHelperName(node as hbs.AST.MustacheStatement) ?? '',
      );
    return [
      {
        kind: isValue ? 'placeholder' : node.type === 'BlockStatement' ? 'block' : 'marker',
        ...findSpan(node),
      },
    ];
  });
  return { tags, partials: partials.filter(({ name }) => !inlineNames.has(name)) };
}

function outlineMustache(compiler: Compiler, source: MappedText): Outline {
  const outline: Outline = { tags: [], partials: [] };
  let closer = '}}';

  function visit(tokens: TemplateSpans, isNested: boolean): void {
    for (const [type, name, start, openEnd, children, closeStart] of tokens) {
      if (type === 'text') continue;
      const isSection = type === '#' || type === '^';
      const isValue = type === 'name' || type === '&';
      if (type === '=') closer = name.split(/\s+/)[1]!;
      if (type === '>') outline.partials.push({ name, start, end: openEnd });
      if ((isValue || isSection) && name !== '.') {
        const [root, member] = name.split('.');
        const origin = source.getOrigin(start, openEnd);
        compiler.engineVariables.push({
          name: root!,
          member,
          isOptional: isSection || isNested,
          origin,
        });
      }
      if (isSection) visit(children as TemplateSpans, true);
      const end = isSection ? source.value.indexOf(closer, closeStart) + closer.length : openEnd;
      if (!isNested)
        outline.tags.push({
          kind: isValue ? 'placeholder' : isSection ? 'block' : 'marker',
          start,
          end,
        });
    }
  }

  try {
    visit(new Mustache.Writer().parse(source.value) as TemplateSpans, false);
  } catch (error) {
    const [, reason, offset = 0] = /^([^]*?)(?: at (\d+))?$/.exec(getErrorMessage(error))!;
    compiler.fail(
      source.getOrigin(Math.min(+offset, source.value.length - 1), 0),
      `Mustache cannot read this template. ${reason}.`,
    );
  }
  return outline;
}
