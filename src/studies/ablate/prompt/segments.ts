/** The parts of a prompt that can be removed without breaking a tag or the reply format. */
import {
  getSourceLocation,
  InputError,
  type SourceFile,
  type Span,
} from '../../../input/problem.ts';
import { getNodeName } from '../../../persona/analysis.ts';
import { compileFile } from '../../../persona/compile.ts';
import { parseTemplate } from '../../../persona/parse.ts';
import { TemplateText } from '../../../persona/template-text.ts';
import type { TemplateSource } from '../../../persona/template.ts';
import { BLOCK_VARIABLES } from '../../audit/plan/block-variables.ts';
import { listPassages } from './passages.ts';
import { endsSentence, splitSentences } from './sentences.ts';

/** A sentence, a list item or a template block. Run directories store it. */
export interface Segment extends Span {
  /** The `path` of one of the template's files. */
  file: string;
  /** Counted from 1. */
  line: number;
  /** With its tags as in the source. */
  text: string;
  /** The file's text, where escapes or joined string literals make it differ from `text`. */
  source?: string;
}

export interface Segmentation {
  /** In reading order. */
  segments: Segment[];
  /** Text that states the reply format, and so stays in every prompt. */
  fixed: Segment[];
}

/** Source text with no structural tag. `atoms` are the tags in it, which are never split. */
interface TextRun extends Span {
  file: SourceFile;
  atoms: Span[];
  isFixed: boolean;
}

const FORMAT_INSTRUCTION = [
  /\b(answer|reply|replies|respond|response|output|return)\b.*\b(JSON|YAML|XML)\b/is,
  /^(?=.*\b(answer|reply|respond|output)\b)(?=.*\b(only|just|single|nothing else)\b).*\b(number|digit|integer|label)s?\b/is,
];
const INTRODUCES_NEXT = /:$/;
const STARTS_DATA_BLOCK = /^(```|\[|\{(?!\{))/;

const MAX_SEGMENT_COUNT = 1000;

/** Throws an InputError past `MAX_SEGMENT_COUNT`. */
export function segmentTemplate(template: TemplateSource): Segmentation {
  const found: Segmentation = { segments: [], fixed: [] };
  let followsInstruction = false;
  for (const generator of [splitLinkedPrompt(template), splitOwnTemplate(template)]) {
    for (const { isFixed, ...segment } of generator) {
      const { text } = segment;
      const isInstruction = FORMAT_INSTRUCTION.some((pattern) => pattern.test(text));
      const isExample = followsInstruction && STARTS_DATA_BLOCK.test(text);
      found[isFixed || isInstruction || isExample ? 'fixed' : 'segments'].push(segment);
      followsInstruction = isInstruction || (followsInstruction && INTRODUCES_NEXT.test(text));
      if (found.segments.length + found.fixed.length > MAX_SEGMENT_COUNT) {
        const message = `The prompt has too many sentences to search: the limit is ${MAX_SEGMENT_COUNT}.`;
        throw new InputError(message, { file: segment.file, line: segment.line });
      }
    }
  }
  return found;
}

function* splitLinkedPrompt({ prompt }: TemplateSource): Generator<Segment & { isFixed: boolean }> {
  // The questions go into these.
  const inputs =
    prompt?.variables.filter(
      ({ name }) => name === prompt.input || Object.hasOwn(BLOCK_VARIABLES, name),
    ) ?? [];
  for (const passage of listPassages(prompt)) {
    for (const relative of splitSentences(passage.maskedText)) {
      const { text: source, ...segment } = createSegment(
        passage.file,
        passage.toFileSpan(relative),
      );
      const text = passage.text.slice(relative.start, relative.end);
      const isFixed = inputs.some(
        ({ origin: [index, start] }) =>
          prompt!.files[index] === passage.file && start >= segment.start && start < segment.end,
      );
      yield { ...segment, text, ...(source !== text && { source }), isFixed };
    }
  }
}

function* splitOwnTemplate(template: TemplateSource): Generator<Segment & { isFixed: boolean }> {
  for (const { file, start, end, atoms, isFixed } of new RunCollector(template).runs) {
    const characters = file.text.slice(start, end).split('');
    for (const atom of atoms) characters.fill('X', atom.start - start, atom.end - start);
    for (const span of splitSentences(characters.join(''))) {
      yield {
        ...createSegment(file, { start: start + span.start, end: start + span.end }),
        isFixed,
      };
    }
  }
}

function createSegment(file: SourceFile, span: Span): Segment {
  const { line } = getSourceLocation(file, span);
  return { file: file.path, line: line!, ...span, text: file.text.slice(span.start, span.end) };
}

/** Walks a Handlebars template and its partials in reading order. */
class RunCollector {
  readonly runs: TextRun[] = [];
  private readonly visited = new Set(['questions']);
  /** The template lists the items itself, and the rest of that message is its instruction. */
  private isInQuestions = false;
  private readonly template: TemplateSource;

  constructor(template: TemplateSource) {
    this.template = template;
    this.visitFile(template.file, template.bodyStart);
  }

  private visitFile(file: SourceFile, start: number): void {
    const source = new TemplateText(file, start);
    this.visitProgram(parseTemplate(source), source);
  }

  private visitProgram(program: hbs.AST.Program | undefined, source: TemplateText): void {
    const { file } = source;
    let run: TextRun | undefined;
    for (const node of program?.body ?? []) {
      const span = source.getSpan(node.loc);
      const isText = node.type === 'ContentStatement';
      const before = run ? file.text.slice(run.start, span.start) : '';
      if (!isText && !this.isAtom(node, source, before)) {
        run = undefined;
        this.visitStructure(node, source);
        continue;
      }
      if (!run) this.runs.push((run = { file, ...span, atoms: [], isFixed: this.isInQuestions }));
      run.end = span.end;
      if (!isText) run.atoms.push(span);
    }
  }

  /** A value, or a block that is part of a sentence, goes with that sentence. */
  private isAtom(node: hbs.AST.Statement, source: TemplateText, before: string): boolean {
    const span = source.getSpan(node.loc);
    const text = source.file.text.slice(span.start, span.end);
    if (usesBlockVariable(source, span)) return false;
    if (/\{\{~?\s*(role\s|>|#\*)/.test(text)) return false;
    if (node.type === 'MustacheStatement') return true;
    if (text.includes('\n')) return false;
    return !endsSentence(before) || /^[ \t]*[\p{Ll},;]/u.test(source.file.text.slice(span.end));
  }

  private visitStructure(node: hbs.AST.Statement, source: TemplateText): void {
    if (node.type === 'PartialStatement') {
      const name = getNodeName((node as hbs.AST.PartialStatement).name);
      const partial = this.template.partials[name];
      if (!partial || this.visited.has(name)) return;
      this.visited.add(name);
      return this.visitFile(partial, 0);
    }
    const { path, params = [], program, inverse } = node as Partial<hbs.AST.BlockStatement>;
    if (path && getNodeName(path) === 'role') this.isInQuestions = false;
    if (node.type === 'DecoratorBlock' && getNodeName(params[0]!) === 'questions') return;
    const header = program ? params : [node];
    if (header.some(({ loc }) => usesBlockVariable(source, source.getSpan(loc)))) {
      this.isInQuestions = true;
      return;
    }
    this.visitProgram(program, source);
    this.visitProgram(inverse, source);
  }
}

function usesBlockVariable({ file, start }: TemplateText, span: Span): boolean {
  return compileFile(file, start).analysis.variables.some(
    (use) =>
      use.span.start >= span.start &&
      use.span.end <= span.end &&
      Object.hasOwn(BLOCK_VARIABLES, use.name),
  );
}
