/**
 * A prompt that lives in an application's file, compiled to plain JSON. Parsers are needed only to
 * load it, so rendering is synchronous. Run directories store it: a change needs a format migration.
 */
import { InputError, getSourceLocation, type SourceFile } from '../input/problem.ts';
import type { Role } from './roles.ts';

export const SYNTAXES = [
  'text',
  'handlebars',
  'dotprompt',
  'prompty',
  'jinja',
  'mustache',
  'python',
  'javascript',
  'messages',
] as const;
export type Syntax = (typeof SYNTAXES)[number];

/** Whose rules print, compare and test values. */
export type Dialect = 'python' | 'jinja' | 'javascript';

export interface LinkedPrompt {
  syntax: Syntax;
  dialect: Dialect;
  /** The linked file, then those it includes. All but the prompt is blanked; offsets are kept. */
  files: SourceFile[];
  root: Expression;
  /** Each use of a name that the prompt does not define. */
  variables: VariableUse[];
  /** Values that the file declares for variables which the persona lacks. */
  defaults?: Record<string, unknown>;
  /** Prompty 0.x trims all white space from a message, where 2.x trims only line ends. */
  isLegacyPrompty?: boolean;
  /** The variable that takes the user's message. */
  input?: string;
  /** The variable, or dotted path, that takes the whole persona. */
  personaAs?: string;
}

/** An index into `LinkedPrompt.files`, and offsets in that file. */
export type Origin = [file: number, start: number, end: number];

export interface VariableUse {
  name: string;
  /** `age` for `case.age`, or "*" where all its entries are used. */
  member?: string;
  /** The prompt only tests it here, or has a default for it. */
  isOptional?: boolean;
  hasDefault?: boolean;
  origin: Origin;
}

export interface TextPiece {
  text: string;
  /** Set if the text is data. */
  variable?: string;
  /** Set if the text is in a file. It differs in length from `text` for an escape sequence. */
  origin?: Origin;
  /** What inserted text must be escaped for, innermost first: see `escapeText`. */
  quoting?: string[];
  /** The indentation that was removed from each line. */
  indent?: string;
  /** Set while rendering, for a tag of dotprompt that starts a message or a part of one. */
  boundary?: Role | 'section';
}

export type Expression = { origin: Origin } & (
  | { type: 'text'; pieces: TextPiece[] }
  | { type: 'constant'; value: string | number | boolean | null; isFloat?: boolean }
  /** `fallback` is a parameter's default. `hint` says why the file's own value is of no use. */
  | { type: 'variable'; name: string; fallback?: Expression; hint?: string }
  | { type: 'member'; object: Expression; key: Expression; isOptional?: boolean }
  | { type: 'call'; name: string; args: Expression[]; named?: Record<string, Expression> }
  | { type: 'list'; items: Expression[] }
  | { type: 'record'; entries: [string, Expression][] }
  /** Joins its parts as text. */
  | { type: 'concat'; parts: Expression[] }
  /** A tag of a template. Deleting its source leaves a valid template. */
  | { type: 'tag'; kind: TagKind; value: Expression }
  | { type: 'if'; test: Expression; then: Expression; otherwise: Expression }
  /** The list of `body`'s values. In Jinja, their text. */
  | Loop
  | { type: 'set'; name: string; value: Expression }
  /** A function's statements, in a scope of their own if `isFunction`. */
  | { type: 'sequence'; steps: Expression[]; isFunction?: boolean }
  | { type: 'return'; value: Expression }
  | EngineTemplate
);

/** A `marker` is no part of a sentence, and stays: a role, a comment, an assignment. */
export type TagKind = 'placeholder' | 'block' | 'marker';

export interface Loop {
  type: 'loop';
  names: string[];
  list: Expression;
  filter?: Expression;
  body: Expression;
  otherwise?: Expression;
}

/** A template that Handlebars or mustache.js renders. Each source is a `concat` of text and tags. */
export interface EngineTemplate {
  type: 'engine';
  engine: 'handlebars' | 'dotprompt' | 'mustache';
  source: Expression;
  partials: Record<string, Expression>;
  escapeHtml: boolean;
  /** Variables that the file declares optional, which print as nothing if they have no value. */
  optional: string[];
}

export function listChildren(node: Expression): Expression[] {
  switch (node.type) {
    case 'text':
    case 'constant':
      return [];
    case 'variable':
      return node.fallback ? [node.fallback] : [];
    case 'member':
      return [node.object, node.key];
    case 'call':
      return [...node.args, ...Object.values(node.named ?? {})];
    case 'list':
      return node.items;
    case 'record':
      return node.entries.map(([, value]) => value);
    case 'concat':
      return node.parts;
    case 'if':
      return [node.test, node.then, node.otherwise];
    case 'loop':
      return [node.list, node.filter, node.body, node.otherwise].filter((each) => !!each);
    case 'sequence':
      return node.steps;
    case 'engine':
      return [node.source, ...Object.values(node.partials)];
    default:
      return [node.value];
  }
}

/** `node` and all that it contains. */
export function listNodes(node: Expression): Expression[] {
  const nodes = new Set([node]);
  // A Set's iterator also visits what is added on the way.
  for (const each of nodes) for (const child of listChildren(each)) nodes.add(child);
  return [...nodes];
}

export function createPromptError(
  files: readonly SourceFile[],
  [file, start, end]: Origin,
  message: string,
): InputError {
  return new InputError(message, getSourceLocation(files[file]!, { start, end }));
}
