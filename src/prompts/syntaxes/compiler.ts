/** What the parser of each syntax needs while it compiles a prompt. */
import { dirname } from 'node:path';
import { readSourceFile, resolveReference, type FileSource } from '../../input/files.ts';
import { LIMITS } from '../../input/limits.ts';
import { InputError, type SourceFile } from '../../input/problem.ts';
import { MappedText } from '../mapped-text.ts';
import {
  createPromptError,
  listNodes,
  type Dialect,
  type Expression,
  type Origin,
  type Syntax,
  type VariableUse,
} from '../prompt.ts';
import {
  FUNCTIONS,
  LOGICAL_OPERATORS,
  evaluateExpression,
  listParameters,
} from '../runtime/evaluate.ts';

/** The options that an application gives its template engine. */
export interface EngineOptions {
  escapeHtml?: boolean;
  trimBlocks?: boolean;
  lstripBlocks?: boolean;
  keepTrailingNewline?: boolean;
}

export interface FileAccess {
  files: FileSource;
  /** Told of each file looked for, found or not, so that an editor can watch it. */
  onReference(path: string): void;
}

export class Compiler {
  readonly files: SourceFile[];
  dialect: Dialect = 'javascript';
  /** Set where the code hands a string to a template engine. */
  impliedSyntax: Syntax | undefined;
  /** Template sources, which are stored whole. */
  readonly templates: MappedText[] = [];
  /** The variables of templates that an engine renders. */
  readonly engineVariables: VariableUse[] = [];
  private readonly access: FileAccess | undefined;

  constructor(file: SourceFile, access?: FileAccess) {
    this.files = [file];
    this.access = access;
  }

  fail(origin: Origin, message: string): never {
    throw createPromptError(this.files, origin, message);
  }

  /** A file's text with LF line ends, so that it gives the same prompt however it was checked out. */
  getFileText(index = 0): MappedText {
    const { text } = this.files[index]!;
    const origin: Origin = [index, 0, text.length];
    return MappedText.decode(text, origin, [], /\r\n?/g, () => '\n');
  }

  /** The first of `names` that exists, from the linked file's directory or the including file's. */
  async includeFile(names: string[], origin: Origin, depth: number): Promise<MappedText> {
    if (depth > LIMITS.partialDepth)
      this.fail(origin, `Templates are included more than ${LIMITS.partialDepth} deep.`);
    const directories = [dirname(this.files[0]!.path), dirname(this.files[origin[0]]!.path)];
    const paths = directories.flatMap((each) => names.map((name) => resolveReference(each, name)));
    let reason: string | undefined;
    for (const path of new Set(paths)) {
      const known = this.files.findIndex((file) => file.path === path);
      if (known >= 0) return this.getFileText(known);
      this.access!.onReference(path);
      try {
        return this.getFileText(
          this.files.push(await readSourceFile(path, this.access!.files)) - 1,
        );
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        reason ??= error.problems[0]!.message;
      }
    }
    return this.fail(origin, `${names[0]}: ${reason}`);
  }

  /** Checks the call now, since a branch that only some personas reach must not fail halfway through a run. */
  createCall(
    name: string,
    args: Expression[],
    origin: Origin,
    named: Record<string, Expression> = {},
  ): Expression {
    const keys = Object.keys(named);
    const call: Expression = {
      type: 'call',
      name,
      args,
      origin,
      ...(keys.length > 0 && { named }),
    };
    if (LOGICAL_OPERATORS.includes(name)) return call;
    const table = FUNCTIONS[this.dialect];
    if (!Object.hasOwn(table, name)) this.failUnsupported(origin, `"${name.replace(/^[.|]/, '')}"`);
    const [parameters] = table[name]!;
    const names = listParameters(parameters);
    const required = parameters.split(' ').filter((each) => /\w$/.test(each));
    const isValid =
      args.length <= names.length &&
      keys.every((key) => names.indexOf(key) >= args.length) &&
      required.slice(args.length).every((key) => keys.includes(key)) &&
      names.slice(0, args.length).every((key) => !key.startsWith('$'));
    if (!isValid)
      this.failUnsupported(origin, `"${name.replace(/^[.|]/, '')}" with these arguments`);
    return call;
  }

  failUnsupported(origin: Origin, subject: string): never {
    return this.fail(
      origin,
      `Persona Lab never runs this file, and cannot compute ${subject} without running it. Pass the value to the prompt as a variable.`,
    );
  }

  /** The value of an expression that must use no variable. */
  evaluateConstant(expression: Expression): unknown {
    const variable = listNodes(expression).find(
      (node) => node.type === 'variable' && !node.name.includes('#'),
    );
    if (variable)
      this.fail(
        variable.origin,
        'This value is part of a template, so it must be a constant in this file.',
      );
    return evaluateExpression(expression, {
      dialect: this.dialect,
      files: this.files,
      variables: {},
    });
  }
}

export function createText(text: MappedText, origin = text.getOrigin()): Expression {
  return { type: 'text', pieces: text.pieces, origin };
}

export function createConstant(
  value: string | number | boolean | null,
  origin: Origin,
): Expression {
  return { type: 'constant', value, origin };
}

export function createConcat(parts: Expression[], origin: Origin): Expression {
  return { type: 'concat', parts, origin };
}
