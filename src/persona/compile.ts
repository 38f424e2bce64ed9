/**
 * Handlebars runs a template's blocks and scopes, but writes none of its text. Each piece of
 * output is rewritten into a call to one of the renderer's `$` helpers, so values are never
 * escaped, added up or mistaken for a role, and each keeps its offsets for the preview's marks.
 */
import Handlebars from 'handlebars';
import type { SourceFile } from '../input/problem.ts';
import {
  isBareValue,
  isLiteralText,
  getNodeName,
  analyzeTemplate,
  type TemplateAnalysis,
} from './analysis.ts';
import { parseTemplate } from './parse.ts';
import { TemplateText } from './template-text.ts';

export interface Program {
  source: TemplateText;
  run: Handlebars.TemplateDelegate;
}

interface CompiledFile {
  main: Program;
  inlinePartials: Map<string, Program>;
  analysis: TemplateAnalysis;
}

const compileCache = new WeakMap<SourceFile, CompiledFile>();

/** `start` is where the file's template begins. Throws an InputError on a bad tag. */
export function compileFile(file: SourceFile, start = 0): CompiledFile {
  if (!compileCache.has(file))
    compileCache.set(file, compileTemplate(new TemplateText(file, start)));
  return compileCache.get(file)!;
}

function compileTemplate(source: TemplateText): CompiledFile {
  const tree = parseTemplate(source);
  const analysis = analyzeTemplate(tree, source);
  // Partials become plain tags first, so that one alone on a line keeps its line break.
  rewriteStatements(tree, toIncludeCall);
  Handlebars.parse(tree as unknown as string);

  const compileProgram = (body: hbs.AST.Program): Program => {
    rewriteStatements(body, toOutputCall);
    return { source, run: Handlebars.compile(body, { compat: true, noEscape: true }) };
  };
  const inline = tree.body.filter(isInlinePartial);
  tree.body = tree.body.filter((statement) => !isInlinePartial(statement));
  return {
    main: compileProgram(tree),
    inlinePartials: new Map(
      inline.map((node) => [getNodeName(node.params[0]!), compileProgram(node.program)]),
    ),
    analysis,
  };
}

function isInlinePartial(node: hbs.AST.Statement): node is hbs.AST.DecoratorBlock {
  return node.type === 'DecoratorBlock';
}

type Rewriter = (statement: hbs.AST.Statement) => hbs.AST.Statement;

function rewriteStatements(program: hbs.AST.Program | undefined, rewriter: Rewriter): void {
  if (!program) return;
  program.body = program.body.map((statement) => {
    const { program: body, inverse } = statement as Partial<hbs.AST.BlockStatement>;
    rewriteStatements(body, rewriter);
    rewriteStatements(inverse, rewriter);
    return rewriter(statement);
  });
}

function toIncludeCall(statement: hbs.AST.Statement): hbs.AST.Statement {
  if (statement.type !== 'PartialStatement') return statement;
  const { name, params, hash, strip, loc } = statement as hbs.AST.PartialStatement;
  return Object.assign(
    createHelperCall('$include', [createStringLiteral(getNodeName(name)), ...params], loc),
    { hash, strip },
  );
}

function toOutputCall(statement: hbs.AST.Statement): hbs.AST.Statement {
  const { loc } = statement;
  if (statement.type === 'ContentStatement') {
    return createHelperCall(
      '$text',
      [createStringLiteral((statement as hbs.AST.ContentStatement).value)],
      loc,
    );
  }
  if (statement.type === 'BlockStatement') return toStrictCall(statement as hbs.AST.BlockStatement);
  if (statement.type !== 'MustacheStatement') return statement;

  const node = statement as hbs.AST.MustacheStatement;
  const name = getNodeName(node.path);
  if (isLiteralText(node)) return createHelperCall('$text', [createStringLiteral(name)], loc);
  if (isBareValue(node))
    return createHelperCall(
      '$print',
      [createStringLiteral(name), toStrictExpression(node.path)],
      loc,
    );
  if (name === 'role' || name === '$include') return toStrictCall(node);
  return createHelperCall(
    '$print',
    [createStringLiteral(name), toStrictExpression({ ...node, type: 'SubExpression' })],
    loc,
  );
}

/** Handlebars' own strict mode misses the arguments of helpers. */
function toStrictCall<Call extends Pick<hbs.AST.SubExpression, 'params' | 'hash'>>(
  call: Call,
): Call {
  call.params = call.params.map(toStrictExpression);
  for (const pair of call.hash?.pairs ?? []) pair.value = toStrictExpression(pair.value);
  return call;
}

function toStrictExpression(node: hbs.AST.Expression): hbs.AST.Expression {
  if (node.type === 'SubExpression') return toStrictCall(node as hbs.AST.SubExpression);
  if (node.type !== 'PathExpression') return node;
  return {
    ...createHelperCall('$defined', [createStringLiteral(getNodeName(node)), node], node.loc),
    type: 'SubExpression',
  };
}

function createHelperCall(
  helper: string,
  params: object[],
  loc: hbs.AST.SourceLocation,
): hbs.AST.Statement {
  const path = { type: 'PathExpression', parts: [helper], original: helper, depth: 0, loc };
  const node = { type: 'MustacheStatement', path, params, strip: {}, loc };
  return node;
}

function createStringLiteral(value: string): object {
  return { type: 'StringLiteral', value, original: value };
}
