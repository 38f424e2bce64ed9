/** Python's statements and definitions. */
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import type { Expression } from '../prompt.ts';
import type { Compiler } from './compiler.ts';
import { PythonExpressions, listChildNodes } from './python-expressions.ts';
import type { Callable, Context, Statement } from './source-code.ts';

const MUTATING_METHODS =
  /^(?:append|extend|insert|pop|remove|clear|sort|reverse|update|setdefault)$/;

export class PythonSource extends PythonExpressions {
  private readonly statements: Statement<SyntaxNode>[];

  constructor(compiler: Compiler) {
    super(compiler);
    compiler.dialect = 'python';
    const root = parser.parse(this.text).topNode;
    for (const node of root.getChildren('ImportStatement')) this.addImports(node);
    this.statements = this.listStatements(root);
  }

  protected listModuleStatements(): Statement<SyntaxNode>[] {
    return this.statements;
  }

  protected listClassStatements(node: SyntaxNode): Statement<SyntaxNode>[] | undefined {
    return node.name === 'ClassDefinition' ? this.listStatements(node.getChild('Body')) : undefined;
  }

  protected getCallable(node: SyntaxNode): Callable<SyntaxNode> | undefined {
    if (node.name !== 'FunctionDefinition') return undefined;
    const parameters = listChildNodes(node.getChild('ParamList')).flatMap((each, index, all) => {
      if (each.name !== 'VariableName' || ![',', '('].includes(all[index - 1]!.name)) return [];
      const equals = all[index + 1]?.name === 'TypeDef' ? index + 2 : index + 1;
      const fallback = all[equals]?.name === 'AssignOp' ? all[equals + 1] : undefined;
      return { name: this.getText(each), fallback };
    });
    return { parameters, statements: this.listStatements(node.getChild('Body')) };
  }

  protected compileStatement(
    statement: Statement<SyntaxNode>,
    context: Context<SyntaxNode>,
  ): Expression {
    const { node, writes, definition, children } = statement;
    const origin = this.getOrigin(node);
    const parts = listChildNodes(node);
    const compile = (each: SyntaxNode): Expression => this.compileExpression(each, context);
    const compileBody = (body: SyntaxNode): Expression => {
      const inside = children.filter(({ span }) => span.start >= body.from && span.end <= body.to);
      return this.compileBlock(inside, context, origin);
    };
    const name = context.locals.get(writes[0]!)!;
    const extend = (value: Expression): Expression => {
      const sum = this.compiler.createCall(
        '+',
        [{ type: 'variable', name, origin }, value],
        origin,
      );
      return { type: 'set', name, value: sum, origin };
    };
    if (definition) return { type: 'set', name, value: compile(definition), origin };
    if (node.name === 'ReturnStatement' && parts.length === 2)
      return { type: 'return', value: compile(parts[1]!), origin };
    if (
      node.name === 'UpdateStatement' &&
      parts[0]!.name === 'VariableName' &&
      this.getText(parts[1]!) === '+='
    )
      return extend(compile(parts[2]!));
    if (node.name === 'IfStatement') {
      const compileBranch = (index: number): Expression => {
        if (!parts[index]) return { type: 'sequence', steps: [], origin };
        if (parts[index].name === 'else') return compileBody(parts[index + 1]!);
        const [test, then] = [compile(parts[index + 1]!), compileBody(parts[index + 2]!)];
        return { type: 'if', test, then, otherwise: compileBranch(index + 3), origin };
      };
      return compileBranch(0);
    }
    if (node.name === 'ForStatement' && parts.at(-3)?.name === 'in') {
      const names = this.listLoopNames(parts.slice(1, -3)).map((each) => context.locals.get(each)!);
      return {
        type: 'loop',
        names,
        list: compile(parts.at(-2)!),
        body: compileBody(parts.at(-1)!),
        origin,
      };
    }
    const method = /^\w+\.(append|extend)\(/.exec(this.getText(node))?.[1];
    const [, argument, ...rest] = listChildNodes(parts[0]?.getChild('ArgList'));
    if (method && rest.every((each) => [',', ')'].includes(each.name))) {
      const value = compile(argument!);
      return extend(method === 'append' ? { type: 'list', items: [value], origin } : value);
    }
    return this.compiler.failUnsupported(origin, 'this statement');
  }

  private listStatements(body: SyntaxNode | null): Statement<SyntaxNode>[] {
    return listChildNodes(body)
      .flatMap((node) => (node.name === 'StatementGroup' ? listChildNodes(node) : node))
      .filter(({ name }) => /Statement$|Definition$/.test(name))
      .map((node) =>
        this.describeStatement(node.name === 'DecoratedStatement' ? node.lastChild! : node),
      );
  }

  private describeStatement(node: SyntaxNode): Statement<SyntaxNode> {
    const parts = listChildNodes(node);
    const base = { node, span: { start: node.from, end: node.to }, reads: [], children: [] };
    if (node.name.endsWith('Definition'))
      return {
        ...base,
        writes: this.listNames(node.getChildren('VariableName')),
        definition: node,
      };
    const isBody = ({ name }: SyntaxNode): boolean => name === 'Body' || name === 'MatchBody';
    const bodies = parts
      .filter(isBody)
      .flatMap((body) =>
        body.name === 'Body'
          ? body
          : body.getChildren('MatchClause').flatMap((each) => each.getChildren('Body')),
      );
    const statement: Statement<SyntaxNode> = {
      ...base,
      writes: this.listWrites(node, parts),
      reads: this.listNames(parts.filter((part) => !isBody(part))),
      children: bodies.flatMap((body) => this.listStatements(body)),
    };
    if (node.name === 'ReturnStatement') statement.exit = 'function';
    if (/^(?:Break|Continue)Statement$/.test(node.name)) statement.exit = 'loop';
    const shape = parts
      .slice(0, -1)
      .map(({ name }) => name)
      .join(' ');
    if (node.name === 'AssignStatement' && /^VariableName (?:TypeDef )?AssignOp$/.test(shape))
      statement.definition = parts.at(-1);
    return statement;
  }

  private listWrites(node: SyntaxNode, parts: SyntaxNode[]): string[] {
    const listTargets = (separator: string): string[] =>
      parts
        .slice(
          0,
          Math.max(
            0,
            parts.findLastIndex(({ name }) => name === separator),
          ),
        )
        .filter(({ name }) => name !== 'TypeDef')
        .flatMap((part) =>
          this.listNames([part]).slice(0, part.name === 'MemberExpression' ? 1 : undefined),
        );
    if (node.name === 'AssignStatement') return listTargets('AssignOp');
    if (node.name === 'UpdateStatement') return listTargets('UpdateOp');
    if (node.name === 'ForStatement') return listTargets('in');
    if (node.name === 'DeleteStatement') return this.listNames(parts).slice(0, 1);
    if (node.name !== 'ExpressionStatement' || parts[0]!.name !== 'CallExpression') return [];
    const method = parts[0]!.firstChild!.getChild('PropertyName');
    return method && MUTATING_METHODS.test(this.getText(method))
      ? this.listNames(parts).slice(0, 1)
      : this.listMutableArguments(this.getText(parts[0]!.firstChild!), this.listNames(parts));
  }

  private listNames(nodes: SyntaxNode[]): string[] {
    return nodes.flatMap((node) =>
      node.name === 'VariableName' ? this.getText(node) : this.listNames(listChildNodes(node)),
    );
  }

  private addImports(node: SyntaxNode): void {
    const source = listChildNodes(node)
      .map((each) => this.getText(each))
      .join(' ')
      .replaceAll(' . ', '.');
    const [, module, names = ''] = /^(?:from (.+?) )?import (.*)$/s.exec(source) ?? [];
    for (const [, name, alias] of names.matchAll(/([\w.]+)(?: as (\w+))?/g))
      this.imports.set(alias ?? name!, module ? `${module}.${name}` : name!);
  }
}
