import { LIMITS } from '../input/limits.ts';
import {
  InputError,
  MAX_PROBLEM_COUNT,
  getSourceLocation,
  type Problem,
  type SourceFile,
  type Span,
} from '../input/problem.ts';
import { createUnknownNameProblem } from '../input/suggest.ts';
import { HELPERS } from './helpers.ts';
import { parseRole, ROLES } from './message.ts';
import { LITERAL_BRACES_HINT } from './parse.ts';
import type { TemplateText } from './template-text.ts';

type Call = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

/** A name in a template, with its source span. */
export interface NameReference {
  name: string;
  file: SourceFile;
  span: Span;
  /** It is in a linked prompt, whose own syntax decides what is an error. */
  isLinked?: boolean;
}

/** What a template refers to, in every branch, whether or not a rendering would reach it. */
export interface TemplateAnalysis {
  /** The first part of each path: `address` for `{{address.city}}`. */
  variables: NameReference[];
  partials: NameReference[];
  variants: NameReference[];
  personaBlocks: NameReference[];
  /** The quoted text in `{{#ifEquals job "nurse"}}`, with the variable that it is compared to. */
  comparisons: (NameReference & { variable: string })[];
  /** Names that the template brings in itself, as in `as |item|` or `{{> card title="x"}}`. */
  localNames: string[];
  inlinePartials: string[];
  /** The runs of plain text. */
  prose: NameReference[];
}

export function createEmptyAnalysis(): TemplateAnalysis {
  return {
    variables: [],
    partials: [],
    variants: [],
    personaBlocks: [],
    comparisons: [],
    localNames: [],
    inlinePartials: [],
    prose: [],
  };
}

/** Throws an InputError for each tag that cannot be rendered whatever the data. */
export function analyzeTemplate(program: hbs.AST.Program, source: TemplateText): TemplateAnalysis {
  const analyzer = new TemplateAnalyzer(source);
  analyzer.visitProgram(program, 0);
  if (analyzer.problems.length) throw new InputError(analyzer.problems);
  return analyzer.analysis;
}

/** `{{age}}` prints a value, where `{{json age}}` calls a helper. */
export function isBareValue(node: hbs.AST.MustacheStatement): boolean {
  return node.params.length === 0 && !node.hash;
}

/** `{{"{name}"}}` prints its string. In Handlebars, `{{"name"}}` would be a variable. */
export function isLiteralText(node: hbs.AST.MustacheStatement): boolean {
  return (
    node.path.type === 'StringLiteral' && isBareValue(node) && /[{$%]/.test(getNodeName(node.path))
  );
}

/** The name of a helper or a partial, or the value of a literal. */
export function getNodeName(node: hbs.AST.Node): string {
  return String((node as hbs.AST.PathExpression).original);
}

class TemplateAnalyzer {
  readonly analysis = createEmptyAnalysis();
  readonly problems: Problem[] = [];
  private readonly source: TemplateText;

  constructor(source: TemplateText) {
    this.source = source;
  }

  visitProgram(program: hbs.AST.Program | undefined, depth: number): void {
    this.analysis.localNames.push(...(program?.blockParams ?? []));
    for (const statement of program?.body ?? []) this.visitNode(statement, depth);
  }

  private visitNode(node: hbs.AST.Node, depth: number): void {
    if (this.problems.length >= MAX_PROBLEM_COUNT) return;
    if (depth > LIMITS.nesting) {
      const message = `The template is nested more than ${LIMITS.nesting} deep.`;
      throw this.source.createError(message, this.source.getSpan(node.loc));
    }
    switch (node.type) {
      case 'ContentStatement':
        return void this.analysis.prose.push(this.createUse(node));
      case 'PathExpression':
        return this.visitVariable(node as hbs.AST.PathExpression);
      case 'MustacheStatement':
        return this.visitMustache(node as hbs.AST.MustacheStatement, depth);
      case 'BlockStatement':
      case 'SubExpression':
        return this.visitCall(node as Call, depth);
      case 'PartialStatement':
        return this.visitPartial(node as hbs.AST.PartialStatement, depth);
      case 'DecoratorBlock':
        return this.visitInlinePartial(node as hbs.AST.DecoratorBlock, depth);
      case 'Decorator':
      case 'PartialBlockStatement':
        return this.addError(
          node,
          'This kind of tag is not supported. Use a partial, as {{> name}}.',
        );
    }
  }

  private visitVariable(path: hbs.AST.PathExpression): void {
    const [name] = path.data ? (path.parts[0] === 'root' ? path.parts.slice(1) : []) : path.parts;
    if (name === undefined) return;
    const start = this.source.getSpan(path.loc).start + Math.max(0, path.original.indexOf(name));
    const bracket = this.source.file.text[start] === '[' ? 1 : 0;
    const span = { start: start + bracket, end: start + bracket + name.length };
    this.analysis.variables.push({ name, file: this.source.file, span });
  }

  private visitMustache(node: hbs.AST.MustacheStatement, depth: number): void {
    if (isLiteralText(node)) return;
    if (node.path.type !== 'PathExpression') {
      this.addError(node, `A tag holds a variable's name, as in {{age}}. ${LITERAL_BRACES_HINT}`);
    } else if (isBareValue(node)) this.visitNode(node.path, depth);
    else this.visitCall(node, depth);
  }

  private visitCall(node: Call, depth: number): void {
    const { name, file, span } = this.createUse(node.path);
    const block = node.type === 'BlockStatement';
    const helper = Object.hasOwn(HELPERS, name) ? HELPERS[name] : undefined;
    if (!helper) {
      const known = Object.keys(HELPERS).filter((other) => HELPERS[other]!.block === block);
      const problem = createUnknownNameProblem(block ? 'block' : 'helper', name, known, file, span);
      if (!block && !problem.fix) problem.message += ' A name with spaces is {{[like this]}}.';
      return void this.problems.push(problem);
    }
    // Only a literal in a tag of its own may start a message or choose a variant, never data.
    const takesLiteral = name === 'role' || name === 'variant';
    const [first, second] = node.params;
    if (
      helper.block !== block ||
      helper.parameters !== node.params.length ||
      (takesLiteral && (first?.type !== 'StringLiteral' || node.type === 'SubExpression'))
    ) {
      return this.addError(node.path, `Write "${name}" like this: ${helper.example}`);
    }
    if (name === 'role') this.checkRole(this.createQuotedUse(first!));
    if (name === 'variant') this.analysis.variants.push(this.createQuotedUse(first!));
    if (name === 'persona') this.analysis.personaBlocks.push({ name, file, span });
    if (name.endsWith('Equals') && second!.type === 'StringLiteral') {
      this.analysis.comparisons.push({
        ...this.createQuotedUse(second!),
        variable: getNodeName(first!),
      });
    }
    this.visitParameters(node, depth);
    if (node.type !== 'BlockStatement') return;
    this.visitProgram(node.program, depth + 1);
    this.visitProgram(node.inverse, depth + 1);
  }

  private checkRole({ name, file, span }: NameReference): void {
    if (!parseRole(name))
      this.problems.push(createUnknownNameProblem('role', name, ROLES, file, span));
  }

  private visitPartial(node: hbs.AST.PartialStatement, depth: number): void {
    if (node.name.type === 'SubExpression' || node.params.length > 1) {
      return this.addError(node, 'Write a partial like this: {{> name}}');
    }
    this.analysis.partials.push(this.createUse(node.name));
    this.analysis.localNames.push(...(node.hash?.pairs.map(({ key }) => key) ?? []));
    this.visitParameters(node, depth);
  }

  private visitInlinePartial(node: hbs.AST.DecoratorBlock, depth: number): void {
    if (
      getNodeName(node.path) !== 'inline' ||
      node.params[0]?.type !== 'StringLiteral' ||
      depth > 0
    ) {
      return this.addError(node.path, 'Outside any block, write {{#*inline "name"}}...{{/inline}}');
    }
    this.analysis.inlinePartials.push(getNodeName(node.params[0]));
    this.visitProgram(node.program, depth + 1);
  }

  private visitParameters({ params, hash }: Pick<Call, 'params' | 'hash'>, depth: number): void {
    const named = hash?.pairs.map(({ value }) => value) ?? [];
    for (const parameter of [...params, ...named]) this.visitNode(parameter, depth + 1);
  }

  private createUse(node: hbs.AST.Node): NameReference {
    return { name: getNodeName(node), file: this.source.file, span: this.source.getSpan(node.loc) };
  }

  private createQuotedUse(node: hbs.AST.Node): NameReference {
    const use = this.createUse(node);
    return { ...use, span: { start: use.span.start + 1, end: use.span.end - 1 } };
  }

  private addError(node: hbs.AST.Node, message: string): void {
    const { file, span } = this.createUse(node);
    this.problems.push({ severity: 'error', message, place: getSourceLocation(file, span) });
  }
}
