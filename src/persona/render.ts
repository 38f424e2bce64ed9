import type Handlebars from 'handlebars';
import { formatCount } from '../input/format-count.ts';
import { isRecord } from '../input/json.ts';
import { LIMITS } from '../input/limits.ts';
import type { InputError } from '../input/problem.ts';
import { formatSuggestion } from '../input/suggest.ts';
import { toPlainValue } from '../prompts/runtime/values.ts';
import { compileFile, type Program } from './compile.ts';
import { prependLinkedMessages } from './linked-prompt.ts';
import {
  parseRole,
  reorderSentences,
  toMessages,
  type MarkedMessage,
  type Piece,
  type Reorder,
} from './message.ts';
import type { TemplateSource, Variables } from './template.ts';
import { isSame, isScalar, isTruthy, listVariablePaths } from './values.ts';

/** All that differs between two renderings of one template. */
interface RenderContext {
  variables: Variables;
  variant?: string | null;
  /** Leaves out the `{{#persona}}` blocks. */
  withoutPersona?: boolean;
  /** Applied to the sentences of each `{{#persona}}` block. */
  reorderPersona?: Reorder;
  /** Makes the template's text the system message, with this partial as the user's after it. */
  followWith?: string;
}

type Options = Handlebars.HelperOptions & { loc: hbs.AST.SourceLocation };
type Helper = (this: unknown, ...parameters: never[]) => unknown;

/** Throws an InputError, with its location, for an unknown variable or an exceeded limit. */
export function renderTemplate(
  template: TemplateSource,
  renderContext: RenderContext,
): MarkedMessage[] {
  const { prompt } = template;
  if (!prompt) return renderBody(template, renderContext).messages;
  const { variables, withoutPersona, reorderPersona } = renderContext;
  const { messages, hasPersonaBlock } = renderBody(template, {
    ...renderContext,
    variables: toPlainValue(variables) as Variables,
  });
  // With no {{#persona}} block, the linked prompt is the persona.
  if (hasPersonaBlock) return prependLinkedMessages(prompt, variables, messages);
  return withoutPersona
    ? messages
    : prependLinkedMessages(prompt, variables, messages, reorderPersona);
}

function renderBody(
  template: TemplateSource,
  renderContext: RenderContext,
): { messages: MarkedMessage[]; hasPersonaBlock: boolean } {
  const renderer = new Renderer(template, renderContext);
  renderer.runProgram(compileFile(template.file, template.bodyStart).main, renderContext.variables);
  const { followWith } = renderContext;
  if (followWith !== undefined) {
    renderer.pieces.push({ role: 'user' });
    renderer.runProgram(renderer.getPartial(followWith), renderContext.variables);
  }
  const messages = toMessages(renderer.pieces, followWith === undefined ? 'user' : 'system');
  return { messages, hasPersonaBlock: renderer.hasPersonaBlock };
}

class Renderer {
  pieces: Piece[] = [];
  hasPersonaBlock = false;
  private readonly stack: Program[] = [];
  private characters = 0;
  private steps = 0;
  private readonly helpers = this.createHelpers();
  private readonly template: TemplateSource;
  private readonly renderContext: RenderContext;

  constructor(template: TemplateSource, renderContext: RenderContext) {
    this.template = template;
    this.renderContext = renderContext;
  }

  runProgram(program: Program, context: unknown): void {
    this.stack.push(program);
    program.run(context, {
      helpers: this.helpers,
      data: { root: this.renderContext.variables },
      // Saying so stops Handlebars from logging each refusal.
      allowProtoPropertiesByDefault: false,
      allowProtoMethodsByDefault: false,
    });
    this.stack.pop();
  }

  getPartial(name: string): Program {
    const { file, bodyStart, partials } = this.template;
    const inline = compileFile(file, bodyStart).inlinePartials.get(name);
    return inline ?? compileFile(partials[name]!).main;
  }

  private createHelpers(): Record<string, Helper> {
    // Handlebars passes a template's current scope to its helpers as `this`.
    const bindScope = <Rest extends unknown[]>(
      helper: (scope: unknown, ...rest: Rest) => unknown,
    ) =>
      function (this: unknown, ...rest: Rest): unknown {
        return helper(this, ...rest);
      };
    const renderBranch = (scope: unknown, taken: boolean, options: Options): string =>
      taken ? options.fn(scope) : options.inverse(scope);

    return {
      $text: (text: string, options: Options) => this.writeText(text, undefined, options),
      $print: (name: string, value: unknown, options: Options) =>
        this.writeText(this.formatValue(name, value, options), name, options),
      $defined: bindScope((scope, name: string, value: unknown, options: Options) =>
        this.requireDefined(scope, name, value, options),
      ),
      $include: bindScope((scope, name: string, ...rest: unknown[]) =>
        this.includePartial(name, rest.length > 1 ? rest[0] : scope, rest.at(-1) as Options),
      ),
      role: (name: string) => void this.pieces.push({ role: parseRole(name)! }),
      json: (value: unknown) => JSON.stringify(value),
      if: bindScope((scope, value: unknown, options: Options) =>
        renderBranch(scope, isTruthy(value), options),
      ),
      unless: bindScope((scope, value: unknown, options: Options) =>
        renderBranch(scope, !isTruthy(value), options),
      ),
      ifEquals: bindScope((scope, a: unknown, b: unknown, options: Options) =>
        renderBranch(scope, isSame(a, b), options),
      ),
      unlessEquals: bindScope((scope, a: unknown, b: unknown, options: Options) =>
        renderBranch(scope, !isSame(a, b), options),
      ),
      variant: bindScope((scope, name: string, options: Options) =>
        renderBranch(scope, name === this.renderContext.variant, options),
      ),
      persona: bindScope((scope, options: Options) => {
        this.hasPersonaBlock = true;
        const start = this.pieces.length;
        const { withoutPersona, reorderPersona } = this.renderContext;
        renderBranch(scope, !withoutPersona, options);
        if (!reorderPersona) return;
        const block = this.pieces.splice(start);
        this.pieces = this.pieces.concat(reorderSentences(block, reorderPersona));
      }),
    };
  }

  private writeText(text: string, variable: string | undefined, options: Options): void {
    this.countSteps(options);
    this.characters += text.length;
    if (this.characters > LIMITS.renderedCharacters) {
      const limit = formatCount(LIMITS.renderedCharacters);
      throw this.createError(
        `The prompt grows past the limit of ${limit} characters here.`,
        options,
      );
    }
    this.pieces.push({ text, variable });
  }

  private formatValue(name: string, value: unknown, options: Options): string {
    if (isScalar(value)) return String(value);
    if (Array.isArray(value) && value.every(isScalar)) return value.join(', ');
    if (value == null) throw this.createError(`"${name}" finds no value here.`, options);
    const first = Object.keys(value)[0] ?? 'name';
    const suggestion = Array.isArray(value) ? `{{#each ${name}}}` : `{{${name}.${first}}}`;
    throw this.createError(
      `"${name}" holds several values. Use ${suggestion} or {{json ${name}}}.`,
      options,
    );
  }

  private requireDefined(scope: unknown, name: string, value: unknown, options: Options): unknown {
    // A loop costs a step for each entry, even if its body is empty.
    this.countSteps(options, Array.isArray(value) ? value.length : 1);
    if (value !== undefined) return value;
    const known = listVariablePaths({
      ...this.renderContext.variables,
      ...(isRecord(scope) && scope),
    });
    throw this.createError(`"${name}" has no value here.${formatSuggestion(name, known)}`, options);
  }

  private includePartial(name: string, scope: unknown, options: Options): void {
    this.countSteps(options);
    if (this.stack.length > LIMITS.partialDepth) {
      const message = `Partials are nested more than ${LIMITS.partialDepth} deep.`;
      throw this.createError(`${message} Does "${name}" include itself?`, options);
    }
    const named = options.hash as Variables;
    const context = isRecord(scope)
      ? { ...this.renderContext.variables, ...scope, ...named }
      : scope;
    this.runProgram(this.getPartial(name), context);
    // A file's last line break is not part of its text.
    const last = this.pieces.at(-1);
    if (last && 'text' in last && !last.variable) last.text = last.text.replace(/\n$/, '');
  }

  private countSteps(options: Options, count = 1): void {
    this.steps += count;
    if (this.steps <= LIMITS.renderSteps) return;
    const limit = formatCount(LIMITS.renderSteps);
    throw this.createError(
      `The template takes more than ${limit} steps. Check its loops.`,
      options,
    );
  }

  private createError(message: string, { loc }: Options): InputError {
    const { source } = this.stack.at(-1)!;
    return source.createError(message, source.getSpan(loc));
  }
}
