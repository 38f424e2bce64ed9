/** Computes a compiled prompt's expressions. It calls only the functions of its own tables. */
import { LIMITS } from '../../input/limits.ts';
import type { SourceFile } from '../../input/problem.ts';
import { formatSuggestion } from '../../input/suggest.ts';
import { MappedText } from '../mapped-text.ts';
import {
  createPromptError,
  type Dialect,
  type EngineTemplate,
  type Expression,
  type Loop,
} from '../prompt.ts';
import { JAVASCRIPT_FUNCTIONS, requireArray } from './javascript-functions.ts';
import { JINJA_FUNCTIONS } from './jinja-functions.ts';
import { PYTHON_FUNCTIONS, type FunctionTable } from './python-functions.ts';
import {
  EvaluationError,
  Missing,
  createFloat,
  createRecord,
  isDictionary,
  isTruthy,
  toList,
  toText,
  unwrapValue,
} from './values.ts';

export const FUNCTIONS: Record<Dialect, FunctionTable> = {
  python: PYTHON_FUNCTIONS,
  jinja: JINJA_FUNCTIONS,
  javascript: JAVASCRIPT_FUNCTIONS,
};

/** These evaluate their second operand only if the first does not decide. */
export const LOGICAL_OPERATORS = ['and', 'or', '??', 'not'];

/** Jinja looks for an attribute before a key, so `case.items` is the method of a Python dict. */
const DICT_METHODS =
  /^(?:items|keys|values|get|copy|clear|pop|popitem|update|setdefault|fromkeys)$/;

interface Scope {
  variables: Map<string, unknown>;
  parent?: Scope;
}

interface Environment {
  dialect: Dialect;
  files: readonly SourceFile[];
  variables: Record<string, unknown>;
  renderEngine?(template: EngineTemplate, evaluate: (source: Expression) => MappedText): MappedText;
}

/** Throws an InputError at the innermost expression that has no value. */
export function evaluateExpression(expression: Expression, environment: Environment): unknown {
  return new Evaluator(environment).evaluate(expression, { variables: new Map() });
}

class Evaluator {
  private readonly environment: Environment;
  private readonly dialect: Dialect;
  private steps = 0;
  /** Set from a `return` until its function ends. */
  private returned: { value: unknown } | undefined;

  constructor(environment: Environment) {
    this.environment = environment;
    this.dialect = environment.dialect;
  }

  evaluate(node: Expression, scope: Scope): unknown {
    try {
      if (++this.steps > LIMITS.renderSteps)
        throw new EvaluationError(
          `The prompt takes more than ${LIMITS.renderSteps} steps. Check its loops.`,
        );
      const value = this.compute(node, scope);
      const size = value instanceof MappedText ? value.value : value;
      if (
        (typeof size === 'string' || Array.isArray(size)) &&
        size.length > LIMITS.renderedCharacters
      )
        throw new EvaluationError(
          `The prompt grows past the limit of ${LIMITS.renderedCharacters} characters here.`,
        );
      // Python raises at once, where Jinja and JavaScript can test for a missing value.
      if (value instanceof Missing && this.dialect === 'python') unwrapValue(value);
      return value;
    } catch (error) {
      // A RangeError is an argument or a string past the engine's own limits.
      if (!(error instanceof EvaluationError || error instanceof RangeError)) throw error;
      throw createPromptError(this.environment.files, node.origin, error.message);
    }
  }

  private compute(node: Expression, scope: Scope): unknown {
    const evaluate = (child: Expression): unknown => this.evaluate(child, scope);
    switch (node.type) {
      case 'text':
        return new MappedText(node.pieces);
      case 'constant':
        if (typeof node.value === 'string') return new MappedText([{ text: node.value }]);
        return node.isFloat ? createFloat(node.value as number) : node.value;
      case 'variable':
        return this.getVariable(node, scope);
      case 'member':
        return this.getMember(node, scope);
      case 'call':
        return this.callFunction(node, scope);
      case 'list':
        return node.items.map(evaluate);
      case 'record': {
        const entries = node.entries.map(([key, value]): [string, unknown] => [
          key,
          evaluate(value),
        ]);
        return this.dialect === 'javascript' ? Object.fromEntries(entries) : createRecord(entries);
      }
      case 'concat':
        return MappedText.join(node.parts.map((part) => toText(evaluate(part), this.dialect)));
      case 'tag':
        return this.labelData(toText(evaluate(node.value), this.dialect), node.value);
      case 'if':
        return evaluate(isTruthy(evaluate(node.test), this.dialect) ? node.then : node.otherwise);
      case 'loop':
        return this.runLoop(node, scope);
      case 'set':
        scope.variables.set(node.name, evaluate(node.value));
        return '';
      case 'return':
        return void (this.returned = { value: evaluate(node.value) });
      case 'sequence':
        return this.runSequence(node, scope);
      case 'engine':
        return this.environment.renderEngine!(node, (source) => evaluate(source) as MappedText);
    }
  }

  private getVariable(
    { name, fallback, hint }: Expression & { type: 'variable' },
    scope: Scope,
  ): unknown {
    for (let outer: Scope | undefined = scope; outer; outer = outer.parent)
      if (outer.variables.has(name)) return outer.variables.get(name);
    const { variables } = this.environment;
    if (Object.hasOwn(variables, name)) return variables[name];
    if (fallback) return this.evaluate(fallback, scope);
    const message = describeMissingVariable(name.split('#')[0]!, variables);
    // A value that the file computes exists, so no test may take it for absent.
    if (hint) throw new EvaluationError(`${message} ${hint}`);
    return new Missing(message);
  }

  private getMember(node: Expression & { type: 'member' }, scope: Scope): unknown {
    const found = this.evaluate(node.object, scope);
    const createMissing = (known: string[] = []): Missing =>
      new Missing(`"${getLabel(node)}" has no value.${formatSuggestion(String(key), known)}`);
    const key = unwrapValue(this.evaluate(node.key, scope));
    if (node.isOptional && (found === null || found instanceof Missing)) return createMissing();
    const object = unwrapValue(found);
    if (this.dialect === 'jinja' && node.key.type === 'constant' && DICT_METHODS.test(String(key)))
      throw new EvaluationError(
        `In Jinja, .${String(key)} is a method. For a key, write ["${String(key)}"].`,
      );
    if (isDictionary(object)) {
      const name = String(key);
      return Object.hasOwn(object, name) ? object[name] : createMissing(Object.keys(object));
    }
    if (typeof object !== 'string' && !Array.isArray(object)) return createMissing();
    const isPython = this.dialect !== 'javascript';
    if (!isPython && key === 'length') return object.length;
    if (typeof key !== 'number') return createMissing();
    const item: unknown = isPython ? toList(object).at(key) : object[key];
    return item === undefined ? createMissing() : item;
  }

  private callFunction(
    { name, args, named = {} }: Expression & { type: 'call' },
    scope: Scope,
  ): unknown {
    const evaluate = (child: Expression): unknown => this.evaluate(child, scope);
    if (LOGICAL_OPERATORS.includes(name)) {
      const left = evaluate(args[0]!);
      if (name === 'not') return !isTruthy(left, this.dialect);
      const isDecided =
        name === '??'
          ? left !== null && !(left instanceof Missing)
          : isTruthy(left, this.dialect) === (name === 'or');
      return isDecided ? left : evaluate(args[1]!);
    }
    const [parameters, apply] = FUNCTIONS[this.dialect][name]!;
    const values = args.map(evaluate);
    const names = listParameters(parameters);
    for (const [key, value] of Object.entries(named)) values[names.indexOf(key)] = evaluate(value);
    return apply(...values);
  }

  private runLoop({ names, list, filter, body, otherwise }: Loop, scope: Scope): unknown {
    const isJinja = this.dialect === 'jinja';
    const value = this.evaluate(list, scope);
    const readItems = this.dialect === 'javascript' ? requireArray : toList;
    const items = isJinja && value instanceof Missing ? [] : readItems(value);
    // A statement's assignments outlive it, which those of a comprehension or of Jinja's loop do not.
    const isStatement = body.type === 'sequence' && !body.isFunction;
    const bindItem = (item: unknown): Scope => {
      const values = names.length === 1 ? [item] : toList(item);
      if (values.length !== names.length)
        throw new EvaluationError(
          `The loop unpacks ${names.length} values, but an item has ${values.length}.`,
        );
      const inner = isStatement ? scope : { variables: new Map<string, unknown>(), parent: scope };
      names.forEach((name, position) => inner.variables.set(name, values[position]));
      return inner;
    };
    const kept = items.filter(
      (item) => !filter || isTruthy(this.evaluate(filter, bindItem(item)), this.dialect),
    );
    if (otherwise && kept.length === 0)
      return this.evaluate(otherwise, { variables: new Map(), parent: scope });
    const results = kept.map((item, index) => {
      const inner = bindItem(item);
      if (isJinja) inner.variables.set('loop', createLoopVariable(index, kept.length));
      return this.returned ? null : this.evaluate(body, inner);
    });
    return isJinja ? MappedText.join(results as MappedText[]) : results;
  }

  private runSequence(
    { steps, isFunction }: Expression & { type: 'sequence' },
    scope: Scope,
  ): unknown {
    const inner = isFunction ? { variables: new Map<string, unknown>(), parent: scope } : scope;
    for (const step of steps) if (!this.returned) this.evaluate(step, inner);
    if (!isFunction) return null;
    const { returned } = this;
    this.returned = undefined;
    if (!returned) throw new EvaluationError('The function returns no value for this persona.');
    return returned.value;
  }

  /** Names the data in `text` after the expression that printed it, for the preview's marks. */
  private labelData(text: MappedText, source: Expression): MappedText {
    return new MappedText(
      text.pieces.map((piece) =>
        piece.variable === '' ? { ...piece, variable: getLabel(source) } : piece,
      ),
    );
  }
}

export function describeMissingVariable(name: string, variables: object): string {
  const suggestion = formatSuggestion(name, Object.keys(variables));
  return `"${name}" has no value.${suggestion} Define it in the .persona file, as "persona: { ${name}: ... }".`;
}

export function listParameters(parameters: string): string[] {
  return parameters.replaceAll('?', '').split(' ').filter(Boolean);
}

function createLoopVariable(index: number, length: number): object {
  const [first, last] = [index === 0, index === length - 1];
  const revindex = length - index;
  return {
    index: index + 1,
    index0: index,
    revindex,
    revindex0: revindex - 1,
    first,
    last,
    length,
  };
}

/** The path of the first variable in an expression, such as `case.name`. */
function getLabel(node: Expression): string {
  if (node.type === 'variable') return node.name.split('#')[0]!;
  if (node.type === 'call') return node.args.map(getLabel).find(Boolean) ?? '';
  if (node.type === 'loop') return getLabel(node.list);
  if (node.type !== 'member') return '';
  const key = getConstantKey(node.key);
  return key === undefined ? getLabel(node.object) : `${getLabel(node.object)}.${key}`;
}

export function getConstantKey(node: Expression): string | undefined {
  if (node.type === 'text') return node.pieces.map(({ text }) => text).join('');
  if (node.type === 'concat' && node.parts.length === 1) return getConstantKey(node.parts[0]!);
  return node.type === 'constant' ? String(node.value) : undefined;
}
