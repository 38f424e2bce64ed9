/**
 * Follows a name in source code back to the statements that give it its value, for Python and
 * JavaScript alike. Only those are compiled, so the rest of the file is neither checked nor stored.
 */
import { InputError, type Span } from '../../input/problem.ts';
import { formatSuggestion } from '../../input/suggest.ts';
import type { Expression, Origin } from '../prompt.ts';
import { getConstantKey } from '../runtime/evaluate.ts';
import type { Compiler } from './compiler.ts';

/** A language's view of one statement. */
export interface Statement<Node> {
  span: Span;
  /** The names that it assigns or mutates, and those it reads, apart from its `children`. */
  writes: string[];
  reads: string[];
  children: Statement<Node>[];
  /** `return`, or `break` and `continue`. */
  exit?: 'function' | 'loop';
  /** Set if it does nothing but give `writes[0]` a value, a function or a class. */
  definition?: Node;
  node: Node;
}

export interface Callable<Node> {
  parameters: { name: string; fallback?: Node }[];
  statements: Statement<Node>[];
}

/** A position in a module, a class or a function. */
export interface Context<Node> {
  statements: Statement<Node>[];
  /** How many of `statements` have run. */
  index: number;
  parameters: Map<string, Expression>;
  /** Names that get their values while rendering, each with a name that nothing else has. */
  locals: Map<string, string>;
  /** In a compound statement: the statements in it that matter. */
  relevant?: Set<Statement<Node>>;
  outer?: Context<Node>;
  owner?: Context<Node>;
}

/** Names are inlined, so a few lines that each double the last would grow without end. */
const MAX_RESOLUTIONS = 5000;
const MAX_DEPTH = 150;

export abstract class SourceCode<Node> {
  protected readonly compiler: Compiler;
  protected readonly text: string;
  private resolutionCount = 0;
  private localCount = 0;
  private depth = 0;

  constructor(compiler: Compiler) {
    this.compiler = compiler;
    this.text = compiler.files[0]!.text;
  }

  protected abstract listModuleStatements(): Statement<Node>[];
  protected abstract getCallable(node: Node): Callable<Node> | undefined;
  protected abstract listClassStatements(node: Node): Statement<Node>[] | undefined;
  protected abstract getOrigin(node: Node): Origin;
  protected abstract compileExpression(node: Node, context: Context<Node>): Expression;
  protected abstract compileStatement(
    statement: Statement<Node>,
    context: Context<Node>,
  ): Expression;

  /** `symbol` is a dotted path through classes, functions and dictionaries. Null if it is not defined. */
  compileSymbol(symbol: string): Expression | null {
    const [first, ...rest] = symbol.split('.');
    let [context, name] = [this.createContext(this.listModuleStatements()), first!];
    for (;;) {
      const found = this.findWriter(name, context);
      if (!found) return null;
      const inner = this.enterDefinition(found.statement.definition, context);
      if (inner && rest.length > 0) {
        [context, name] = [inner, rest.shift()!];
        continue;
      }
      const origin: Origin = [0, found.statement.span.start, found.statement.span.end];
      let value = inner
        ? this.compileReturn(inner, origin)
        : this.compileWriter(name, found, origin);
      for (const key of rest) {
        const entry = value.type === 'record' && value.entries.findLast(([each]) => each === key);
        if (!entry) return null;
        value = entry[1];
      }
      return value;
    }
  }

  /** Every symbol with the span of a statement that defines it, outer ones first. */
  listSymbols(
    statements = this.listModuleStatements(),
    prefix = '',
  ): { symbol: string; span: Span }[] {
    return statements.flatMap((statement) => {
      const { definition, span } = statement;
      const inner =
        definition &&
        (this.getCallable(definition)?.statements ?? this.listClassStatements(definition));
      return flattenStatement(statement).flatMap(({ writes, span: own }) =>
        writes.flatMap((name) => [
          { symbol: prefix + name, span: definition ? span : own },
          ...(inner ? this.listSymbols(inner, `${prefix}${name}.`) : []),
        ]),
      );
    });
  }

  describeUnknownSymbol(symbol: string): string {
    const known = [...new Set(this.listSymbols().map((each) => each.symbol))];
    return `defines no "${symbol}".${formatSuggestion(symbol, known)}`;
  }

  /** What the file gives `name` at this position, or else a variable that the persona must have. */
  protected resolveName(name: string, context: Context<Node>, origin: Origin): Expression {
    for (let scope: Context<Node> | undefined = context; scope; scope = scope.outer) {
      if (scope.locals.has(name))
        return { type: 'variable', name: scope.locals.get(name)!, origin };
      const found = this.findWriter(name, scope);
      if (!found && scope.parameters.has(name)) {
        const value = scope.parameters.get(name)!;
        return value.type === 'variable' ? { ...value, origin } : value;
      }
      if (!found) continue;
      try {
        return this.compileWriter(name, found, origin);
      } catch (error) {
        if (!(error instanceof InputError) || this.resolutionCount > MAX_RESOLUTIONS) throw error;
        const hint = `Line ${error.problems[0]!.place?.line} gives it a value that only running the file would show.`;
        return { type: 'variable', name, hint, origin };
      }
    }
    return { type: 'variable', name, origin };
  }

  protected isDefined(name: string, context: Context<Node> | undefined): boolean {
    if (!context) return false;
    const isHere =
      context.locals.has(name) || context.parameters.has(name) || !!this.findWriter(name, context);
    return isHere || this.isDefined(name, context.outer);
  }

  /** A dictionary in the file may hold keys, so only the entry that is asked for is kept. */
  protected createMember(
    object: Expression,
    key: Expression,
    origin: Origin,
    isOptional = false,
  ): Expression {
    const name = getConstantKey(key);
    const entry = object.type === 'record' && object.entries.findLast(([each]) => each === name);
    return entry
      ? entry[1]
      : { type: 'member', object, key, origin, ...(isOptional && { isOptional }) };
  }

  /** A class's constant, such as `self.TEMPLATE`. Other attributes are the instance's own. */
  protected resolveClassConstant(
    name: string,
    { owner }: Context<Node>,
    origin: Origin,
  ): Expression | undefined {
    const found = /^[A-Z_\d]+$/.test(name) && owner && this.findWriter(name, owner);
    return found ? this.compileWriter(name, found, origin) : undefined;
  }

  /** Inlines a call to a function of this file. Undefined if `scope` has no such function. */
  protected compileFunctionCall(
    name: string,
    scope: Context<Node> | undefined,
    args: Expression[],
    named: Record<string, Expression>,
    origin: Origin,
  ): Expression | undefined {
    if (!scope) return undefined;
    const found = this.findWriter(name, scope);
    if (!found) return this.compileFunctionCall(name, scope.outer, args, named, origin);
    const { definition } = found.statement;
    const callable = definition && this.getCallable(definition);
    if (!callable) return this.compiler.failUnsupported(origin, `"${name}"`);
    const inner = this.enterDefinition(definition, scope)!;
    callable.parameters.forEach(({ name: parameter, fallback }, index) => {
      const given = args[index] ?? (Object.hasOwn(named, parameter) ? named[parameter] : undefined);
      const value = given ?? (fallback && this.compileExpression(fallback, found.context));
      inner.parameters.set(
        parameter,
        value ?? this.compiler.failUnsupported(origin, `"${name}" with these arguments`),
      );
    });
    return this.guardRecursion(origin, () => this.compileReturn(inner, origin));
  }

  /** The lists and dictionaries that a call's statement hands to a function of this file, which may change them. */
  protected listMutableArguments(callee: string, names: string[]): string[] {
    const name = /^(?:self\.|this\.)?(\w+)$/.exec(callee)?.[1];
    const isOwn =
      name &&
      (name !== callee || new RegExp(`\\b(?:def|function|const) ${name}\\b`).test(this.text));
    const isMutable = (each: string): boolean =>
      /^\w+$/.test(each) && new RegExp(`\\b${each}(?::[^=\\n]+)? *= *[[{]`).test(this.text);
    return isOwn ? names.filter(isMutable) : [];
  }

  protected bindLocals(names: string[], context: Context<Node>): Context<Node> {
    const unique = names.map((name) => [name, `${name}#${++this.localCount}`] as const);
    return { ...context, locals: new Map([...context.locals, ...unique]) };
  }

  /** The statements of a compound statement's body that matter. */
  protected compileBlock(
    statements: Statement<Node>[],
    context: Context<Node>,
    origin: Origin,
  ): Expression {
    const steps = statements
      .filter((statement) => context.relevant!.has(statement))
      .map((statement) => this.compileStatement(statement, context));
    return { type: 'sequence', steps, origin };
  }

  protected createContext(statements: Statement<Node>[], outer?: Context<Node>): Context<Node> {
    return {
      statements,
      index: statements.length,
      parameters: new Map(),
      locals: new Map(),
      outer,
    };
  }

  private enterDefinition(
    node: Node | undefined,
    context: Context<Node>,
  ): Context<Node> | undefined {
    if (!node) return undefined;
    const members = this.listClassStatements(node);
    if (members) {
      const inner = this.createContext(members, context);
      return Object.assign(inner, { owner: inner });
    }
    const callable = this.getCallable(node);
    if (!callable) return undefined;
    // A function runs after the whole module has, and a method does not see its class's names.
    const scope = context.owner?.statements === context.statements ? context.outer! : context;
    const outer = { ...scope, index: scope.statements.length };
    const inner = { ...this.createContext(callable.statements, outer), owner: context.owner };
    for (const { name, fallback } of callable.parameters) {
      const origin = this.getOrigin(node);
      const value = fallback && this.compileDefault(fallback, outer);
      inner.parameters.set(name, {
        type: 'variable',
        name,
        origin,
        ...(value && { fallback: value }),
      });
    }
    return inner;
  }

  private compileDefault(node: Node, context: Context<Node>): Expression | undefined {
    try {
      return this.compileExpression(node, context);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  private findWriter(name: string, context: Context<Node>): Writer<Node> | undefined {
    const index = context.statements
      .slice(0, context.index)
      .findLastIndex((statement) =>
        flattenStatement(statement).some(({ writes }) => writes.includes(name)),
      );
    if (index < 0) return undefined;
    return {
      statement: context.statements[index]!,
      context: { ...context, index, locals: new Map() },
    };
  }

  private compileWriter(
    name: string,
    { statement, context }: Writer<Node>,
    origin: Origin,
  ): Expression {
    return this.guardRecursion(origin, () => {
      if (statement.definition) return this.compileExpression(statement.definition, context);
      const { steps, locals } = this.compileSlice(statement, context, name);
      const value: Expression = { type: 'variable', name: locals.get(name)!, origin };
      return {
        type: 'sequence',
        isFunction: true,
        steps: [...steps, { type: 'return', value, origin }],
        origin,
      };
    });
  }

  private compileReturn(context: Context<Node>, origin: Origin): Expression {
    const steps = context.statements.flatMap((statement, index) =>
      flattenStatement(statement).some(({ exit }) => exit === 'function')
        ? this.compileSlice(statement, { ...context, index }).steps
        : [],
    );
    if (steps.length === 0)
      this.compiler.fail(origin, 'This returns no prompt. Name the variable in it that holds one.');
    return steps[0]!.type === 'return'
      ? steps[0]!.value
      : { type: 'sequence', isFunction: true, steps, origin };
  }

  /** The parts of `statement` that `name` depends on or, without a name, that its returns do. */
  private compileSlice(
    statement: Statement<Node>,
    context: Context<Node>,
    name?: string,
  ): { steps: Expression[]; locals: Map<string, string> } {
    const all = flattenStatement(statement);
    const needed = new Set(name === undefined ? [] : [name]);
    const relevant = new Set<Statement<Node>>();
    const matters = ({ writes, exit }: Statement<Node>): boolean =>
      exit === 'loop' ||
      (exit === 'function' && name === undefined) ||
      writes.some((each) => needed.has(each));
    for (let size = -1; size < relevant.size;) {
      size = relevant.size;
      for (const each of all.filter((one) => flattenStatement(one).some(matters))) {
        relevant.add(each);
        for (const read of each.reads) needed.add(read);
      }
    }
    const written = [...new Set([...relevant].flatMap(({ writes }) => writes))];
    const inner = { ...this.bindLocals(written, context), relevant };
    const origin: Origin = [0, statement.span.start, statement.span.start];
    const steps = written
      .filter(
        (each) =>
          each === name || !all.some((one) => one.children.length > 0 && one.writes.includes(each)),
      )
      .filter((each) => this.isDefined(each, context))
      .map((each): Expression => {
        const value = this.resolveName(each, context, origin);
        return { type: 'set', name: inner.locals.get(each)!, value, origin };
      });
    return { steps: [...steps, this.compileStatement(statement, inner)], locals: inner.locals };
  }

  private guardRecursion(origin: Origin, compile: () => Expression): Expression {
    try {
      if (++this.depth > MAX_DEPTH) this.resolutionCount = Infinity;
      if (++this.resolutionCount > MAX_RESOLUTIONS)
        this.compiler.fail(
          origin,
          'The prompt is recursive, or is built from too many other values.',
        );
      return compile();
    } finally {
      this.depth--;
    }
  }
}

interface Writer<Node> {
  statement: Statement<Node>;
  /** Just before the statement. */
  context: Context<Node>;
}

function flattenStatement<Node>(statement: Statement<Node>): Statement<Node>[] {
  return [statement, ...statement.children.flatMap(flattenStatement)];
}
