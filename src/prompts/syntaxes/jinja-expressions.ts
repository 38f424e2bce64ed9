/**
 * Jinja's expressions, from the syntax tree of @huggingface/jinja. Its interpreter is not used: it
 * prints values as JavaScript does, and gives its errors no location.
 */
import { parse, tokenize } from '@huggingface/jinja';
import { getErrorMessage } from '../../input/problem.ts';
import type { Expression, Loop, Origin } from '../prompt.ts';
import { createConcat, createConstant, type Compiler } from './compiler.ts';

/** The package exports no types for its nodes. */
type Node =
  | { type: 'Identifier' | 'StringLiteral'; value: string }
  | { type: 'IntegerLiteral' | 'FloatLiteral'; value: number }
  | { type: 'ArrayLiteral' | 'TupleLiteral'; value: Node[] }
  | { type: 'ObjectLiteral'; value: Map<Node, Node> }
  | { type: 'MemberExpression'; object: Node; property: Node; computed: boolean }
  | { type: 'SliceExpression'; start?: Node; stop?: Node; step?: Node }
  | { type: 'CallExpression'; callee: Node; args: Node[] }
  | { type: 'KeywordArgumentExpression'; key: { value: string }; value: Node }
  | { type: 'BinaryExpression'; operator: { value: string }; left: Node; right: Node }
  | { type: 'UnaryExpression'; operator: { value: string }; argument: Node }
  | { type: 'FilterExpression'; operand: Node; filter: Node }
  | { type: 'TestExpression'; operand: Node; negate: boolean; test: { value: string } }
  | { type: 'SelectExpression'; lhs: Node; test: Node }
  | { type: 'Ternary'; condition: Node; trueExpr: Node; falseExpr: Node }
  | { type: 'For'; loopvar: Node; iterable: Node };

const CONSTANTS = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const LOOP_ATTRIBUTES = /^(?:(?:rev)?index0?|first|last|length)$/;

export function compileJinjaExpression(
  compiler: Compiler,
  source: string,
  origin: Origin,
): Expression {
  return convertNode(compiler, parseTag(compiler, `{{ ${source} }}`, origin), origin);
}

/** `source` is what follows "for". */
export function compileJinjaLoop(
  compiler: Compiler,
  source: string,
  origin: Origin,
): Pick<Loop, 'names' | 'list' | 'filter'> {
  const { loopvar, iterable } = parseTag(
    compiler,
    `{% for ${source} %}{% endfor %}`,
    origin,
  ) as Node & { type: 'For' };
  const names = (loopvar.type === 'TupleLiteral' ? loopvar.value : [loopvar]).map((each) =>
    each.type === 'Identifier' ? each.value : compiler.failUnsupported(origin, 'this loop'),
  );
  const convert = (node: Node): Expression => convertNode(compiler, node, origin);
  if (iterable.type !== 'SelectExpression') return { names, list: convert(iterable) };
  return { names, list: convert(iterable.lhs), filter: convert(iterable.test) };
}

function parseTag(compiler: Compiler, source: string, origin: Origin): Node {
  try {
    return parse(tokenize(source)).body[0] as Node;
  } catch (error) {
    return compiler.fail(origin, `This tag cannot be read as Jinja. ${getErrorMessage(error)}`);
  }
}

/** These filters give a Markup, which escapes what is added to it and is not escaped again. */
function isMarkup(node: Expression): boolean {
  return node.type === 'call' && /^\|(?:e|escape|safe|tojson)$/.test(node.name);
}

function isComparison(node: Node): boolean {
  return (
    node.type === 'BinaryExpression' && /^(?:[<>]=?|[=!]=|in|not in)$/.test(node.operator.value)
  );
}

function convertNode(compiler: Compiler, node: Node, origin: Origin): Expression {
  const convert = (each: Node): Expression => convertNode(compiler, each, origin);
  const reject = (): never => compiler.failUnsupported(origin, 'this expression');
  const call = (name: string, nodes: Node[]): Expression => {
    const args: Expression[] = [];
    const named: Record<string, Expression> = {};
    for (const each of nodes) {
      if (each.type === 'KeywordArgumentExpression') named[each.key.value] = convert(each.value);
      else args.push(convert(each));
    }
    if (/^(?:\+|\|e|\|escape|\.\w+)$/.test(name) && args.some(isMarkup)) reject();
    return compiler.createCall(name, args, origin, named);
  };
  switch (node.type) {
    case 'Identifier':
      if (CONSTANTS.has(node.value)) return createConstant(CONSTANTS.get(node.value)!, origin);
      return { type: 'variable', name: node.value, origin };
    case 'StringLiteral':
      return { type: 'text', pieces: [{ text: node.value }], origin };
    case 'IntegerLiteral':
    case 'FloatLiteral':
      return { type: 'constant', value: node.value, isFloat: node.type === 'FloatLiteral', origin };
    case 'ArrayLiteral':
      return { type: 'list', items: node.value.map(convert), origin };
    case 'TupleLiteral':
      return call('$tuple', [{ ...node, type: 'ArrayLiteral' }]);
    case 'ObjectLiteral': {
      const entries = Array.from(node.value, ([key, value]): [string, Expression] =>
        key.type === 'StringLiteral' ? [key.value, convert(value)] : reject(),
      );
      return { type: 'record', entries, origin };
    }
    case 'MemberExpression': {
      const { property, computed } = node;
      const object = convert(node.object);
      if (property.type === 'SliceExpression') {
        const none: Node = { type: 'Identifier', value: 'none' };
        return property.step
          ? reject()
          : call('$slice', [node.object, property.start ?? none, property.stop ?? none]);
      }
      if (computed || property.type !== 'Identifier')
        return { type: 'member', object, key: convert(property), origin };
      if (
        object.type === 'variable' &&
        object.name === 'loop' &&
        !LOOP_ATTRIBUTES.test(property.value)
      )
        reject();
      return { type: 'member', object, key: createConstant(property.value, origin), origin };
    }
    case 'CallExpression': {
      const { callee, args } = node;
      if (callee.type === 'Identifier') return call(callee.value, args);
      if (callee.type !== 'MemberExpression' || callee.property.type !== 'Identifier')
        return reject();
      return call(`.${callee.property.value}`, [callee.object, ...args]);
    }
    case 'FilterExpression': {
      const { callee, args } =
        node.filter.type === 'CallExpression' ? node.filter : { callee: node.filter, args: [] };
      return callee.type === 'Identifier'
        ? call(`|${callee.value}`, [node.operand, ...args])
        : reject();
    }
    case 'TestExpression': {
      const test = call(`is ${node.test.value}`, [node.operand]);
      return node.negate ? compiler.createCall('not', [test], origin) : test;
    }
    case 'BinaryExpression':
      // The tree does not tell the chain a < b < c from (a < b) < c.
      if (isComparison(node) && isComparison(node.left)) reject();
      if (node.operator.value === '~')
        return createConcat([node.left, node.right].map(convert), origin);
      return call(node.operator.value, [node.left, node.right]);
    case 'UnaryExpression':
      if (node.operator.value === 'not') return call('not', [node.argument]);
      return call(node.operator.value, [{ type: 'IntegerLiteral', value: 0 }, node.argument]);
    case 'SelectExpression':
      return {
        type: 'if',
        test: convert(node.test),
        then: convert(node.lhs),
        otherwise: createConcat([], origin),
        origin,
      };
    case 'Ternary':
      return {
        type: 'if',
        test: convert(node.condition),
        then: convert(node.trueExpr),
        otherwise: convert(node.falseExpr),
        origin,
      };
    default:
      return reject();
  }
}
