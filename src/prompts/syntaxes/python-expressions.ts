/** Python's expressions, from the syntax tree of @lezer/python. */
import type { SyntaxNode } from '@lezer/common';
import type { Expression, Origin, Syntax } from '../prompt.ts';
import { getConstantKey } from '../runtime/evaluate.ts';
import { requireText } from '../runtime/values.ts';
import { createConcat, createConstant, createText } from './compiler.ts';
import { compileFormatString, createFormattedValue, decodePythonString } from './python-strings.ts';
import { SourceCode, type Context } from './source-code.ts';

type Scope = Context<SyntaxNode>;

/** These wrap a template, and change nothing in it. */
const TEMPLATE_CLASSES: [RegExp, Syntax][] = [
  [/^jinja2\.Template$/, 'jinja'],
  [/^langchain[\w.]*\.PromptTemplate\.from_template$/, 'python'],
];
const COMPARISON = /^(?:[<>]=?|[=!]=|in|not in|is|is not)$/;

export function listChildNodes(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (child.name !== 'Comment') children.push(child);
  return children;
}

/** The runs of nodes between those named `separator`. */
function splitNodes(nodes: SyntaxNode[], separator: string): SyntaxNode[][] {
  const runs: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === separator) runs.push([]);
    else runs.at(-1)!.push(node);
  }
  return runs;
}

export abstract class PythonExpressions extends SourceCode<SyntaxNode> {
  /** From a name in the file to its module's: `dedent` is `textwrap.dedent`. */
  protected readonly imports = new Map<string, string>();

  protected getOrigin({ from, to }: SyntaxNode): Origin {
    return [0, from, to];
  }

  protected getText({ from, to }: SyntaxNode): string {
    return this.text.slice(from, to);
  }

  protected listLoopNames(nodes: SyntaxNode[]): string[] {
    return nodes
      .filter(({ name }) => name !== ',')
      .map((node) => (node.name === 'VariableName' ? this.getText(node) : this.reject(node)));
  }

  protected compileExpression(node: SyntaxNode, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const parts = listChildNodes(node);
    const error = [...parts, node.nextSibling].find((each) => each?.type.isError);
    if (error) this.compiler.fail(this.getOrigin(error), 'This is not valid Python.');
    const compile = (each: SyntaxNode): Expression => this.compileExpression(each, scope);
    const inside = parts.slice(1, -1);
    switch (node.name) {
      case 'String':
      case 'FormatString':
        return this.compileString(node, scope);
      case 'ContinuedString':
        return createConcat(parts.map(compile), origin);
      case 'VariableName':
        return this.resolveName(this.getText(node), scope, origin);
      case 'None':
      case 'Boolean':
        return createConstant(node.name === 'None' ? null : this.getText(node) === 'True', origin);
      case 'Number': {
        const [source, value] = [
          this.getText(node),
          Number(this.getText(node).replaceAll('_', '')),
        ];
        if (!(value <= Number.MAX_SAFE_INTEGER)) return this.reject(node);
        return { type: 'constant', value, isFloat: /^[\d_]*[.e]/i.test(source), origin };
      }
      case 'ParenthesizedExpression':
        return this.compileOne(inside, node, scope);
      case 'ArrayExpression':
      case 'TupleExpression': {
        const runs = splitNodes(inside, ',').filter((run) => run.length > 0);
        const list: Expression = {
          type: 'list',
          items: runs.map((run) => this.compileOne(run, node, scope)),
          origin,
        };
        return node.name === 'ArrayExpression'
          ? list
          : this.compiler.createCall('$tuple', [list], origin);
      }
      case 'DictionaryExpression':
        return this.compileDictionary(node, scope);
      case 'ArrayComprehensionExpression':
      case 'ComprehensionExpression':
        return this.compileComprehension(inside, node, scope);
      case 'MemberExpression':
        return this.compileMember(node, scope);
      case 'CallExpression':
        return this.compileCall(node, scope);
      case 'ConditionalExpression':
      case 'UnaryExpression':
      case 'BinaryExpression':
        return this.isLogical(node)
          ? this.compileLogic(this.flattenLogic(node), scope)
          : this.compileOperator(node, scope);
      default:
        return this.reject(node);
    }
  }

  private reject(node: SyntaxNode): never {
    return this.compiler.failUnsupported(this.getOrigin(node), 'this expression');
  }

  private compileOne(nodes: SyntaxNode[], parent: SyntaxNode, scope: Scope): Expression {
    return nodes.length === 1 ? this.compileExpression(nodes[0]!, scope) : this.reject(parent);
  }

  private compileString(node: SyntaxNode, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const [opening, quote] =
      /^[rRuUfF]*("""|'''|"|')/.exec(this.getText(node)) ?? this.reject(node);
    const [start, end] = [node.from + opening.length, node.to - quote!.length];
    if (end < start || !this.getText(node).endsWith(quote!))
      this.compiler.fail(origin, 'This string is not closed.');
    return createConcat(this.compileStringParts(node, start, end, opening, scope), origin);
  }

  private compileStringParts(
    node: SyntaxNode,
    start: number,
    end: number,
    opening: string,
    scope: Scope,
  ): Expression[] {
    const decode = (until: number): Expression =>
      createText(decodePythonString(this.compiler, [0, start, until], opening), [0, start, until]);
    const parts = node.getChildren('FormatReplacement').flatMap((field): Expression[] => {
      const before = decode(field.from);
      start = field.to;
      const origin = this.getOrigin(field);
      const [conversion, spec, label] = ['FormatConversion', 'FormatSpec', 'FormatSelfDoc'].map(
        (name) => field.getChild(name),
      );
      const inside = listChildNodes(field)
        .slice(1, -1)
        .filter(({ name }) => !/^Format(?:Conversion|Spec|SelfDoc)$/.test(name));
      let value = createFormattedValue(
        this.compiler,
        this.compileOne(inside, field, scope),
        conversion ? this.getText(conversion)[1] : label && !spec ? 'r' : undefined,
        spec
          ? createConcat(
              this.compileStringParts(spec, spec.from + 1, spec.to, opening, scope),
              origin,
            )
          : undefined,
        origin,
      );
      const labelText =
        label && this.text.slice(field.from + 1, (conversion ?? spec)?.from ?? field.to - 1);
      if (labelText) value = createConcat([createConstant(labelText, origin), value], origin);
      return [before, { type: 'tag', kind: 'placeholder', value, origin }];
    });
    return [...parts, decode(end)];
  }

  private compileDictionary(node: SyntaxNode, scope: Scope): Expression {
    const runs = splitNodes(listChildNodes(node).slice(1, -1), ',').filter((run) => run.length > 0);
    const entries = runs.map(([key, , value, extra]): [string, Expression] => {
      if (key!.name !== 'String' || !value || extra) return this.reject(node);
      return [
        getConstantKey(this.compileString(key!, scope))!,
        this.compileExpression(value, scope),
      ];
    });
    return { type: 'record', entries, origin: this.getOrigin(node) };
  }

  private compileComprehension(nodes: SyntaxNode[], node: SyntaxNode, scope: Scope): Expression {
    const inIndex = nodes.findIndex(({ name }) => name === 'in');
    const [list, keyword, filter, extra] = nodes.slice(inIndex + 1);
    if (nodes[1]!.name !== 'for' || extra || (keyword && keyword.name !== 'if'))
      return this.reject(node);
    const names = this.listLoopNames(nodes.slice(2, inIndex));
    const inner = this.bindLocals(names, scope);
    return {
      type: 'loop',
      names: names.map((name) => inner.locals.get(name)!),
      list: this.compileExpression(list!, scope),
      ...(filter && { filter: this.compileExpression(filter, inner) }),
      body: this.compileExpression(nodes[0]!, inner),
      origin: this.getOrigin(node),
    };
  }

  private compileMember(node: SyntaxNode, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const [target, subscript, property] = listChildNodes(node);
    if (property) {
      const name = this.getText(property);
      const constant =
        /^(?:self|cls)$/.test(this.getText(target!)) &&
        this.resolveClassConstant(name, scope, origin);
      return (
        constant ||
        this.createMember(
          this.compileExpression(target!, scope),
          createConstant(name, origin),
          origin,
        )
      );
    }
    const object = this.compileExpression(target!, scope);
    const inside = listChildNodes(subscript).slice(1, -1);
    if (inside[0]?.name !== 'Slice')
      return this.createMember(object, this.compileOne(inside, node, scope), origin);
    const bounds = splitNodes(listChildNodes(inside[0]), ':').map((run) =>
      run.length ? this.compileOne(run, node, scope) : createConstant(null, origin),
    );
    return this.compiler.createCall('$slice', [object, ...bounds], origin);
  }

  private compileCall(node: SyntaxNode, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const [callee, argumentList] = listChildNodes(node);
    const { args, named, spread } = this.compileArguments(argumentList!, scope);
    const [target, , property] = listChildNodes(callee);
    const name = this.getText(property ?? callee!);
    if (property && (name === 'format' || name === 'format_map')) {
      const template = this.compiler.evaluateConstant(
        createConcat([this.compileExpression(target!, scope)], origin),
      );
      const mapping = name === 'format' ? spread : args[0];
      return compileFormatString(this.compiler, requireText(template), (key, at) => {
        if (typeof key === 'number') return args[key];
        return Object.hasOwn(named, key)
          ? named[key]
          : mapping && this.createMember(mapping, createConstant(key, at), at);
      });
    }
    if (spread) return this.reject(node);
    const qualified = this.getText(callee!).replace(
      /^\w+/,
      (root) => this.imports.get(root) ?? root,
    );
    const engine = TEMPLATE_CLASSES.find(([pattern]) => pattern.test(qualified))?.[1];
    if (engine && args.length === 1 && Object.keys(named).length === 0) {
      this.compiler.impliedSyntax = engine;
      return args[0]!;
    }
    if (!property) {
      const inlined = this.compileFunctionCall(name, scope, args, named, origin);
      return (
        inlined ?? this.compiler.createCall(this.imports.get(name) ?? name, args, origin, named)
      );
    }
    const module = this.imports.get(this.getText(target!));
    if (module && Object.hasOwn({ json: 1, textwrap: 1, inspect: 1 }, module))
      return this.compiler.createCall(`${module}.${name}`, args, origin, named);
    const all = [this.compileExpression(target!, scope), ...args];
    const method =
      this.getText(target!) === 'self' &&
      this.compileFunctionCall(name, scope.owner, all, named, origin);
    if (method) return method;
    const isLookup =
      name === 'get' &&
      all[0]!.type === 'record' &&
      args[0] &&
      getConstantKey(args[0]) !== undefined;
    // As in `createMember`, the dictionary's other entries are not kept.
    if (isLookup && all[0]!.type === 'record')
      all[0] = {
        ...all[0]!,
        origin,
        entries: all[0]!.entries.filter(([key]) => key === getConstantKey(args[0]!)),
      };
    return this.compiler.createCall(`.${name}`, all, origin, named);
  }

  private compileArguments(
    node: SyntaxNode,
    scope: Scope,
  ): { args: Expression[]; named: Record<string, Expression>; spread?: Expression } {
    const inside = listChildNodes(node).slice(1, -1);
    if (inside[1]?.name === 'for')
      return { args: [this.compileComprehension(inside, node, scope)], named: {} };
    const result: ReturnType<typeof this.compileArguments> = { args: [], named: {} };
    for (const run of splitNodes(inside, ',').filter((each) => each.length > 0)) {
      if (run[1]?.name === 'AssignOp')
        result.named[this.getText(run[0]!)] = this.compileOne(run.slice(2), node, scope);
      else if (run[0]!.name === '**' && !result.spread)
        result.spread = this.compileOne(run.slice(1), node, scope);
      else result.args.push(this.compileOne(run, node, scope));
    }
    return result;
  }

  private isLogical(node: SyntaxNode): boolean {
    const [first, second] = listChildNodes(node).map(({ name }) => name);
    if (node.name === 'UnaryExpression') return first === 'not';
    return (
      node.name === 'ConditionalExpression' ||
      (node.name === 'BinaryExpression' && /^(?:and|or)$/.test(second!))
    );
  }

  /** The parser reads `not a and b` as `not (a and b)`, so these operators are grouped again. */
  private flattenLogic(node: SyntaxNode): SyntaxNode[] {
    return this.isLogical(node)
      ? listChildNodes(node).flatMap((each) => this.flattenLogic(each))
      : [node];
  }

  private compileLogic(nodes: SyntaxNode[], scope: Scope): Expression {
    const origin: Origin = [0, nodes[0]!.from, nodes.at(-1)!.to];
    const compile = (start: number, end?: number): Expression =>
      this.compileLogic(nodes.slice(start, end), scope);
    const find = (keyword: string): number => nodes.findIndex(({ name }) => name === keyword);
    const [ifIndex, elseIndex] = [find('if'), find('else')];
    if (ifIndex > 0) {
      const [then, test] = [compile(0, ifIndex), compile(ifIndex + 1, elseIndex)];
      return { type: 'if', test, then, otherwise: compile(elseIndex + 1), origin };
    }
    for (const operator of ['or', 'and']) {
      const index = find(operator);
      if (index > 0)
        return this.compiler.createCall(operator, [compile(0, index), compile(index + 1)], origin);
    }
    if (nodes[0]!.name === 'not') return this.compiler.createCall('not', [compile(1)], origin);
    return this.compileOne(nodes, nodes[0]!, scope);
  }

  private compileOperator(node: SyntaxNode, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const parts = listChildNodes(node);
    const right = this.compileExpression(parts.at(-1)!, scope);
    if (node.name === 'UnaryExpression')
      return this.compiler.createCall(
        this.getText(parts[0]!),
        [createConstant(0, origin), right],
        origin,
      );
    const getOperator = (binary: SyntaxNode): string =>
      listChildNodes(binary)
        .slice(1, -1)
        .map((each) => this.getText(each))
        .join(' ');
    const operator = getOperator(node);
    const left = this.compileExpression(parts[0]!, scope);
    if (operator.startsWith('is') && right.type !== 'constant') return this.reject(node);
    const isChain =
      parts[0]!.name === 'BinaryExpression' &&
      [operator, getOperator(parts[0]!)].every((each) => COMPARISON.test(each));
    if (!isChain) return this.compiler.createCall(operator, [left, right], origin);
    const middle = this.compileExpression(parts[0]!.lastChild!, scope);
    return this.compiler.createCall(
      'and',
      [left, this.compiler.createCall(operator, [middle, right], origin)],
      origin,
    );
  }
}
