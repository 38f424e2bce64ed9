/** JavaScript's expressions, from the syntax tree of @babel/parser. */
import { parseExpression } from '@babel/parser';
import type {
  CallExpression,
  Node,
  OptionalCallExpression,
  StringLiteral,
  TemplateLiteral,
} from '@babel/types';
import { MappedText } from '../mapped-text.ts';
import type { Expression, Origin } from '../prompt.ts';
import { createConcat, createConstant, createText } from './compiler.ts';
import { SourceCode, type Context } from './source-code.ts';

type Scope = Context<Node>;

const ESCAPE = /\r\n?|\\(?:\r\n|x..|u\{\w+\}|u....|[0-7]{1,3}|[^])/g;
const GLOBAL_OBJECTS = ['JSON', 'Math', 'Object'];

/** Without `as const`, `satisfies` and the like, which change no value. */
export function unwrapTypes(node: Node): Node {
  return /^TS(?:As|Satisfies|NonNull)Expression$|^TSTypeAssertion$/.test(node.type)
    ? unwrapTypes((node as { expression: Node }).expression)
    : node;
}

export abstract class JavaScriptExpressions extends SourceCode<Node> {
  protected getOrigin({ start, end }: Node): Origin {
    return [0, start!, end!];
  }

  protected getText({ start, end }: Node): string {
    return this.text.slice(start!, end!);
  }

  /** `item`, or `[key, value]`. */
  protected listLoopNames(target: Node): string[] {
    const nodes =
      target.type === 'ArrayPattern' && target.elements.length > 1 ? target.elements : [target];
    return nodes.map((node) => (node?.type === 'Identifier' ? node.name : this.reject(target)));
  }

  protected compileExpression(wrapped: Node, scope: Scope): Expression {
    const node = unwrapTypes(wrapped);
    const origin = this.getOrigin(node);
    const compile = (each: Node): Expression => this.compileExpression(each, scope);
    const call = (name: string, ...args: Expression[]): Expression =>
      this.compiler.createCall(name, args, origin);
    switch (node.type) {
      case 'StringLiteral':
        return createText(
          this.decodeString([0, node.start! + 1, node.end! - 1], this.text[node.start!]!),
          origin,
        );
      case 'TemplateLiteral':
        return this.compileTemplate(node, scope);
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return createConstant(node.value, origin);
      case 'NullLiteral':
        return createConstant(null, origin);
      case 'ThisExpression':
        return { type: 'variable', name: 'this', origin };
      case 'Identifier':
        return node.name === 'undefined'
          ? call('$undefined')
          : this.resolveName(node.name, scope, origin);
      case 'ArrayExpression':
        return {
          type: 'list',
          items: node.elements.map((each) => compile(each ?? this.reject(node))),
          origin,
        };
      case 'ObjectExpression': {
        const entries = node.properties.map((property): [string, Expression] => {
          if (property.type !== 'ObjectProperty' || property.computed) return this.reject(property);
          const { key } = property;
          return [
            key.type === 'Identifier' ? key.name : String((key as StringLiteral).value),
            compile(property.value),
          ];
        });
        return { type: 'record', entries, origin };
      }
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const { object, property, computed, type } = node;
        const name = !computed && property.type === 'Identifier' ? property.name : undefined;
        const constant =
          name &&
          object.type === 'ThisExpression' &&
          this.resolveClassConstant(name, scope, origin);
        const key = name ? createConstant(name, origin) : compile(property);
        return (
          constant || this.createMember(compile(object), key, origin, type !== 'MemberExpression')
        );
      }
      case 'CallExpression':
      case 'OptionalCallExpression':
        return this.compileCall(node, scope);
      case 'ConditionalExpression':
        return {
          type: 'if',
          test: compile(node.test),
          then: compile(node.consequent),
          otherwise: compile(node.alternate),
          origin,
        };
      case 'LogicalExpression':
        return call(
          { '&&': 'and', '||': 'or', '??': '??' }[node.operator],
          compile(node.left),
          compile(node.right),
        );
      case 'BinaryExpression':
        return call(node.operator, compile(node.left), compile(node.right));
      case 'UnaryExpression':
        if (node.operator === '-')
          return call('-', createConstant(0, origin), compile(node.argument));
        return node.operator === '!' ? call('not', compile(node.argument)) : this.reject(node);
      case 'TaggedTemplateExpression':
        return this.compiler.failUnsupported(
          this.getOrigin(node.tag),
          `the tag "${this.getText(node.tag)}"`,
        );
      default:
        return this.reject(node);
    }
  }

  private reject(node: Node): never {
    return this.compiler.failUnsupported(this.getOrigin(node), 'this expression');
  }

  private decodeString(origin: Origin, quote: string): MappedText {
    return MappedText.decode(this.text, origin, [quote], ESCAPE, (escape) =>
      escape[0] === '\r'
        ? '\n'
        : (parseExpression(`"${escape}"`, { sourceType: 'script' }) as StringLiteral).value,
    );
  }

  private compileTemplate(node: TemplateLiteral, scope: Scope): Expression {
    const parts = node.quasis.flatMap((quasi, index): Expression[] => {
      const text = createText(this.decodeString(this.getOrigin(quasi), '`'), this.getOrigin(quasi));
      if (quasi.tail) return [text];
      const value = this.compileExpression(node.expressions[index]!, scope);
      return [
        text,
        {
          type: 'tag',
          kind: 'placeholder',
          value,
          origin: [0, quasi.end!, node.quasis[index + 1]!.start!],
        },
      ];
    });
    return createConcat(parts, this.getOrigin(node));
  }

  private compileCall(node: CallExpression | OptionalCallExpression, scope: Scope): Expression {
    const origin = this.getOrigin(node);
    const { callee } = node;
    const compileArguments = (): Expression[] =>
      node.arguments.map((each) => this.compileExpression(each, scope));
    if (callee.type === 'Identifier') {
      const args = compileArguments();
      return (
        this.compileFunctionCall(callee.name, scope, args, {}, origin) ??
        this.compiler.createCall(callee.name, args, origin)
      );
    }
    if (!('property' in callee && 'object' in callee) || callee.computed) return this.reject(node);
    const [owner, name] = [this.getText(callee.object), this.getText(callee.property)];
    if (owner === 'Handlebars' && name === 'compile' && node.arguments.length === 1) {
      this.compiler.impliedSyntax = 'handlebars';
      return compileArguments()[0]!;
    }
    if (GLOBAL_OBJECTS.includes(owner))
      return this.compiler.createCall(`${owner}.${name}`, compileArguments(), origin);
    const method =
      owner === 'this' &&
      this.compileFunctionCall(name, scope.owner, compileArguments(), {}, origin);
    if (method) return method;

    const object = this.compileExpression(callee.object, scope);
    const value =
      (name === 'map' || name === 'filter') && node.arguments.length === 1
        ? this.compileCallback(name, object, node.arguments[0]!, scope)
        : this.compiler.createCall(`.${name}`, [object, ...compileArguments()], origin);
    if (node.type === 'CallExpression') return value;
    const test = this.compiler.createCall('==', [object, createConstant(null, origin)], origin);
    return {
      type: 'if',
      test,
      then: this.compiler.createCall('$undefined', [], origin),
      otherwise: value,
      origin,
    };
  }

  /** `list.map((item, index) => ...)`, or `list.filter` with such a function or `Boolean`. */
  private compileCallback(
    method: 'map' | 'filter',
    list: Expression,
    callback: Node,
    scope: Scope,
  ): Expression {
    const origin = this.getOrigin(callback);
    const isBoolean = method === 'filter' && this.getText(callback) === 'Boolean';
    if (!isBoolean && callback.type !== 'ArrowFunctionExpression') return this.reject(callback);
    const [item, index] = 'params' in callback ? (callback.params as Node[]) : [];
    const names = item ? this.listLoopNames(item) : ['$item'];
    if (names.length > 1 && (index || method === 'filter')) return this.reject(callback);
    if (index) names.push(...this.listLoopNames(index));
    const inner = this.bindLocals(names, scope);
    const element = this.resolveName(names[0]!, inner, origin);
    const result =
      'body' in callback ? this.compileExpression(callback.body as Node, inner) : element;
    return {
      type: 'loop',
      names: names.map((name) => inner.locals.get(name)!),
      list: index ? this.compiler.createCall('$enumerate', [list], origin) : list,
      ...(method === 'map' ? { body: result } : { body: element, filter: result }),
      origin,
    };
  }
}
