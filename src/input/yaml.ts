import { isMap, isNode, isScalar, visit } from 'yaml';
import type { Document, Scalar } from 'yaml';
import type { z } from 'zod';
import { LIMITS } from './limits.ts';
import { parseYaml } from './parse-yaml.ts';
import { InputError, getErrorMessage, MAX_PROBLEM_COUNT, getSourceLocation } from './problem.ts';
import type { SourceLocation, Problem, SourceFile, Span } from './problem.ts';
import { getValidationErrors, getIssueMessage, type ValidationError } from './validation-errors.ts';
import { normalizeName, createUnknownNameProblem } from './suggest.ts';

export type KeyPath = readonly PropertyKey[];

/** Parsed YAML with each value's source span, so that errors have a location. */
export class YamlSource {
  readonly document: Document;
  readonly file: SourceFile;
  private readonly span: Span;

  /** `span` is the part of the file that holds YAML. Throws an InputError on bad syntax. */
  constructor(file: SourceFile, span: Span = { start: 0, end: file.text.length }) {
    this.file = file;
    this.span = span;
    this.document = parseYaml(file, span);
  }

  get value(): unknown {
    try {
      return this.document.toJS({ maxAliasCount: LIMITS.yamlAliases }) as unknown;
    } catch (cause) {
      throw new InputError(
        `The YAML aliases cannot be used. ${getErrorMessage(cause)}.`,
        this.getLocation([]),
      );
    }
  }

  /** The value at `path`, with numbers that would print otherwise (01234, 1.80) kept as text. */
  getVerbatimValue(path: KeyPath): unknown {
    const node = this.document.getIn(path, true);
    if (!isNode(node)) return undefined;
    visit(node, {
      Scalar(_key, scalar) {
        const isRespelled = typeof scalar.value === 'number' && `${scalar.value}` !== scalar.source;
        if (isRespelled && scalar.source !== undefined) scalar.value = scalar.source;
      },
    });
    return node.toJS(this.document);
  }

  /** The value's span or, where it is absent, that of the nearest value around it. */
  getSpan(path: KeyPath): Span {
    const node = path.length ? this.document.getIn(path, true) : this.document.contents;
    if (isNode(node) && node.range) return this.toFileSpan(node.range);
    return path.length ? this.getSpan(path.slice(0, -1)) : this.toFileSpan([0, 0]);
  }

  getKeySpan(path: KeyPath): Span {
    const range = this.getKeyNode(path)?.range;
    return range ? this.toFileSpan(range) : this.getSpan(path);
  }

  getLocation(path: KeyPath): SourceLocation {
    return getSourceLocation(this.file, this.getSpan(path));
  }

  /**
   * The checked value. `Top_P` passes for `topP`, `Lower` for `lower` and "100" for 100. Throws an
   * InputError that lists every other error with its location.
   */
  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    for (;;) {
      const result = schema.safeParse(this.value ?? {}, { error: getIssueMessage });
      if (result.success) return result.data;
      const errors = getValidationErrors(result.error.issues).slice(0, MAX_PROBLEM_COUNT);
      const normalized = errors.filter((error) => this.normalizeSpelling(error));
      if (normalized.length === 0)
        throw new InputError(errors.map((error) => this.createProblem(error)));
    }
  }

  private normalizeSpelling({ path, kind, known }: ValidationError): boolean {
    const node = kind === 'key' ? this.getKeyNode(path) : this.document.getIn(path, true);
    if (!isScalar(node) || typeof node.value !== 'string') return false;
    const input = node.value;
    const canonical =
      kind === 'number' && /^-?\d+(\.\d+)?$/.test(input)
        ? Number(input)
        : known.find((name) => name !== input && normalizeName(name) === normalizeName(input));
    if (canonical === undefined) return false;
    if (kind === 'key' && this.document.hasIn([...path.slice(0, -1), canonical])) return false;
    node.value = canonical;
    return true;
  }

  private createProblem({ path, kind, known, message }: ValidationError): Problem {
    if (kind === 'key') {
      return createUnknownNameProblem(
        'key',
        String(path.at(-1)),
        known,
        this.file,
        this.getKeySpan(path),
      );
    }
    const input = this.document.getIn(path);
    if (kind === 'choice' && typeof input === 'string') {
      return createUnknownNameProblem('value', input, known, this.file, this.getSpan(path));
    }
    const subject = path.length ? `"${describePath(path)}": ` : '';
    return { severity: 'error', message: subject + message, place: this.getLocation(path) };
  }

  private getKeyNode(path: KeyPath): Scalar | undefined {
    const parent = this.document.getIn(path.slice(0, -1), true);
    const keys = isMap(parent) ? parent.items.map(({ key }) => key).filter(isScalar) : [];
    return keys.find(({ value }) => String(value) === path.at(-1));
  }

  private toFileSpan([start, end]: readonly [number, number, ...number[]]): Span {
    return { start: this.span.start + start, end: this.span.start + end };
  }
}

/** List indices are shown 1-based. */
function describePath(path: KeyPath): string {
  return path.map((key) => (typeof key === 'number' ? key + 1 : String(key))).join('.');
}
