/** JavaScript's and TypeScript's statements and definitions. */
import { parse, parseExpression, type ParserPlugin } from '@babel/parser';
import type { Node } from '@babel/types';
import { getErrorMessage } from '../../input/problem.ts';
import type { Expression } from '../prompt.ts';
import type { Compiler } from './compiler.ts';
import { JavaScriptExpressions, unwrapTypes } from './javascript-expressions.ts';
import type { Callable, Context, Statement } from './source-code.ts';

const MUTATING_METHODS = /^(?:push|unshift|pop|shift|splice|sort|reverse|fill)$/;

export class JavaScriptSource extends JavaScriptExpressions {
  private readonly root: Node;

  /** A JSON file is one expression, which is the symbol "default". */
  constructor(compiler: Compiler, isJson: boolean) {
    super(compiler);
    compiler.dialect = 'javascript';
    const { path } = compiler.files[0]!;
    const plugins: ParserPlugin[] = ['decorators-legacy'];
    if (/\.[cm]?tsx?$/i.test(path)) plugins.push('typescript');
    if (!/\.[cm]?ts$/i.test(path)) plugins.push('jsx');
    try {
      this.root = isJson
        ? parseExpression(this.text)
        : parse(this.text, { sourceType: 'unambiguous', plugins }).program;
    } catch (error) {
      const { pos = 0 } = error as { pos?: number };
      const reason = getErrorMessage(error).replace(/\.? \(\d+:\d+\)$/, '');
      this.root = compiler.fail([0, pos, pos + 1], `This file cannot be parsed. ${reason}.`);
    }
  }

  protected listModuleStatements(): Statement<Node>[] {
    const { root } = this;
    return root.type === 'Program'
      ? this.describeAll(root.body)
      : [this.createStatement(root, ['default'], root)];
  }

  protected listClassStatements(node: Node): Statement<Node>[] | undefined {
    if (node.type !== 'ClassDeclaration') return undefined;
    return node.body.body.flatMap((member) => {
      if (!('key' in member) || member.key.type !== 'Identifier') return [];
      const definition = member.type === 'ClassProperty' ? member.value : member;
      return definition ? this.createStatement(member, [member.key.name], definition) : [];
    });
  }

  protected getCallable(wrapped: Node): Callable<Node> | undefined {
    const node = unwrapTypes(wrapped);
    if (!('params' in node && 'body' in node) || !node.body) return undefined;
    const { body, params } = node as { body: Node; params: Node[] };
    const statements: Statement<Node>[] = [];
    const parameters = params.map((parameter, index) => {
      const [target, fallback] =
        parameter.type === 'AssignmentPattern' ? [parameter.left, parameter.right] : [parameter];
      if (target.type === 'Identifier') return { name: target.name, fallback };
      // The entries of a destructured parameter are the persona's own.
      const name = index === 0 ? 'persona' : `argument${index + 1}`;
      statements.push(
        ...this.describePattern(target, { ...target, type: 'Identifier', name } as Node),
      );
      return { name };
    });
    if (body.type === 'BlockStatement') statements.push(...this.describeAll(body.body));
    else
      statements.push(
        ...this.describe({ ...body, type: 'ReturnStatement', argument: body } as Node),
      );
    return { parameters, statements };
  }

  protected compileStatement(statement: Statement<Node>, context: Context<Node>): Expression {
    const { node, writes, definition, children } = statement;
    const origin = this.getOrigin(node);
    const compile = (each: Node): Expression => this.compileExpression(each, context);
    const compileBody = (body: Node | null | undefined): Expression => {
      const inside = children.filter(
        ({ span }) => body && span.start >= body.start! && span.end <= body.end!,
      );
      return this.compileBlock(inside, context, origin);
    };
    const name = context.locals.get(writes[0]!)!;
    const extend = (operator: string, value: Expression): Expression => {
      const sum = this.compiler.createCall(
        operator,
        [{ type: 'variable', name, origin }, value],
        origin,
      );
      return { type: 'set', name, value: sum, origin };
    };
    if (
      node.type === 'VariableDeclarator' &&
      this.isDefined(writes[0]!, { ...context, locals: new Map() })
    )
      this.compiler.failUnsupported(origin, 'a declaration that shadows another');
    if (definition) return { type: 'set', name, value: compile(definition), origin };
    if (node.type === 'ReturnStatement' && node.argument)
      return { type: 'return', value: compile(node.argument), origin };
    if (node.type === 'IfStatement') {
      const [then, otherwise] = [compileBody(node.consequent), compileBody(node.alternate)];
      return { type: 'if', test: compile(node.test), then, otherwise, origin };
    }
    if (node.type === 'ForOfStatement' && node.left.type === 'VariableDeclaration') {
      const names = this.listLoopNames(node.left.declarations[0]!.id).map((each) =>
        context.locals.get(each)!,
      );
      return {
        type: 'loop',
        names,
        list: compile(node.right),
        body: compileBody(node.body),
        origin,
      };
    }
    if (
      node.type === 'AssignmentExpression' &&
      node.operator === '+=' &&
      node.left.type === 'Identifier'
    )
      return extend('+', compile(node.right));
    if (node.type === 'CallExpression' && this.getText(node.callee) === `${writes[0]}.push`)
      return extend('.concat', { type: 'list', items: node.arguments.map(compile), origin });
    return this.compiler.failUnsupported(origin, 'this statement');
  }

  private describeAll(nodes: Node[]): Statement<Node>[] {
    const statements = nodes.flatMap((node) => this.describe(node));
    const isHoisted = ({ node }: Statement<Node>): boolean => node.type === 'FunctionDeclaration';
    return [...statements.filter(isHoisted), ...statements.filter((each) => !isHoisted(each))];
  }

  private describe(node: Node): Statement<Node>[] {
    switch (node.type) {
      case 'ExportNamedDeclaration':
        return node.declaration ? this.describe(node.declaration) : [];
      case 'ExportDefaultDeclaration': {
        const { declaration } = node;
        const named = 'id' in declaration && declaration.id ? this.describe(declaration) : [];
        return [...named, this.createStatement(node, ['default'], declaration)];
      }
      case 'FunctionDeclaration':
      case 'ClassDeclaration':
        return [this.createStatement(node, [node.id!.name], node)];
      case 'VariableDeclaration':
        return node.declarations.flatMap((each) =>
          each.init ? this.describePattern(each.id, each.init, each) : [],
        );
      case 'ExpressionStatement':
        return this.describe(node.expression);
      case 'AssignmentExpression': {
        const exported = /^(?:module\.)?exports\.(\w+)$/.exec(this.getText(node.left))?.[1];
        const isPlain = node.operator === '=' && (exported || node.left.type === 'Identifier');
        const writes = exported
          ? [exported]
          : listNames(node.left).slice(0, node.left.type.endsWith('Pattern') ? undefined : 1);
        return [this.createStatement(node, writes, isPlain ? node.right : undefined)];
      }
    }
    const { nested, own } = splitChildren(node);
    const statement = this.createStatement(node, [], undefined, own);
    statement.children = nested.flatMap((each) =>
      each.type === 'BlockStatement' ? this.describeAll(each.body) : this.describe(each),
    );
    if (node.type === 'ReturnStatement') statement.exit = 'function';
    if (node.type === 'BreakStatement' || node.type === 'ContinueStatement')
      statement.exit = 'loop';
    if (node.type === 'ForOfStatement') statement.writes = listNames(node.left);
    if (node.type === 'UpdateExpression') statement.writes = listNames(node).slice(0, 1);
    if (node.type === 'CallExpression')
      statement.writes = this.listMutableArguments(
        this.getText(node.callee),
        node.arguments.flatMap(listNames),
      );
    if (node.type === 'CallExpression' && node.callee.type === 'MemberExpression') {
      if (MUTATING_METHODS.test(this.getText(node.callee.property)))
        statement.writes = listNames(node).slice(0, 1);
      // A callback, as of `forEach`, may assign to what the prompt uses.
      const bodies = node.arguments.flatMap((each) => this.getCallable(each)?.statements ?? []);
      statement.children = bodies.flatMap((each) =>
        each.exit
          ? this.describe((each.node as { argument?: Node }).argument ?? node.callee)
          : each,
      );
    }
    return [statement];
  }

  /** `const { a, b: c = 1 } = value` as one definition for each name. */
  private describePattern(target: Node, value: Node, node = target): Statement<Node>[] {
    if (target.type === 'Identifier') return [this.createStatement(node, [target.name], value)];
    if (target.type === 'AssignmentPattern') {
      const test = {
        ...target,
        type: 'BinaryExpression',
        operator: '===',
        left: value,
        right: { ...target, type: 'Identifier', name: 'undefined' },
      };
      const choice = {
        ...target,
        type: 'ConditionalExpression',
        test,
        consequent: target.right,
        alternate: value,
      };
      return this.describePattern(target.left, choice as Node, node);
    }
    if (target.type !== 'ObjectPattern') return [this.createStatement(node, listNames(target))];
    return target.properties.flatMap((property) => {
      if (property.type === 'RestElement')
        return this.createStatement(property, listNames(property));
      const member = {
        ...property,
        type: 'MemberExpression',
        object: value,
        property: property.key,
      };
      return this.describePattern(property.value, member as Node, property);
    });
  }

  private createStatement(
    node: Node,
    writes: string[],
    definition?: Node,
    own = [definition ?? node],
  ): Statement<Node> {
    const span = { start: node.start!, end: node.end! };
    return { node, span, writes, definition, reads: own.flatMap(listNames), children: [] };
  }
}

function listChildNodes(node: Node): Node[] {
  const values: unknown[] = Object.entries(node).flatMap(([key, value]) =>
    key.endsWith('Comments') ? [] : (value as unknown),
  );
  return values.filter((value): value is Node => typeof (value as Node | null)?.type === 'string');
}

/** The statements directly in a compound statement, and the rest of its parts. */
function splitChildren(node: Node): { nested: Node[]; own: Node[] } {
  const children = listChildNodes(node).filter((each) => !('left' in node) || each !== node.left);
  const isNested = ({ type }: Node): boolean =>
    /Statement$|Declaration$|^SwitchCase$|^CatchClause$/.test(type);
  return { nested: children.filter(isNested), own: children.filter((each) => !isNested(each)) };
}

function listNames(node: Node): string[] {
  return node.type === 'Identifier' ? [node.name] : listChildNodes(node).flatMap(listNames);
}
