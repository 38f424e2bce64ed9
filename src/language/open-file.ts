import { InputError, type SourceFile } from '../input/problem.ts';
import type { RawReply } from '../models/model.ts';
import type { Study } from '../studies/common/study.ts';
import { loadStudy } from '../studies/load.ts';
import { planStudy } from '../studies/registry.ts';
import { createDiagnostics } from './diagnostics.ts';
import { readSetup, type Setup } from './front-matter/setup.ts';
import { getCompletions, findDefinition, getHover } from './lookup.ts';
import type { Position } from './positions.ts';
import {
  createPreview,
  createJudgeRequest,
  createPreviewRequest,
  parseTriedReply,
  type PlannedStudy,
} from './preview/build.ts';
import type { Preview, Selection } from './preview/preview.ts';
import type { Diagnostic, Hover, Location, Suggestions, LanguageServiceHost } from './types.ts';

export interface CheckResult {
  /** In this file and in those that it refers to. */
  diagnostics: Diagnostic[];
  /** The files whose changes call for another check. */
  references: string[];
  setup: Setup | null;
}

/** The language service for one document. It knows no editor, and serves both. */
export class OpenFile {
  private lastValidStudy?: PlannedStudy;
  private readonly host: LanguageServiceHost;

  constructor(host: LanguageServiceHost) {
    this.host = host;
  }

  async check(file: SourceFile): Promise<CheckResult> {
    const { study, problems, references } = await loadStudy(file, { files: this.host.files });
    if (study) this.lastValidStudy = { study, plan: planStudy(study) };
    return {
      diagnostics: createDiagnostics(file, problems, references),
      references: references.map(({ path }) => path),
      setup: readSetup(file),
    };
  }

  /** From the last text that had no errors. `failure` says why just this prompt cannot be made. */
  getPreview(selection: Selection): { preview: Preview | null; failure: Diagnostic[] } {
    if (!this.lastValidStudy) return { preview: null, failure: [] };
    try {
      return { preview: createPreview(this.lastValidStudy, selection), failure: [] };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { file } = this.lastValidStudy.study.template;
      return { preview: null, failure: createDiagnostics(file, error.problems, []) };
    }
  }

  getStudy(): Study | null {
    return this.lastValidStudy?.study ?? null;
  }

  getRequest(
    selection: Selection,
    column: string,
    inputs: string[] = [],
  ): ReturnType<typeof createPreviewRequest> {
    return this.lastValidStudy
      ? createPreviewRequest(this.lastValidStudy, selection, column, inputs)
      : null;
  }

  getJudgeRequest(
    selection: Selection,
    column: string,
    reply: RawReply,
  ): ReturnType<typeof createJudgeRequest> {
    return this.lastValidStudy
      ? createJudgeRequest(this.lastValidStudy, selection, column, reply)
      : null;
  }

  readonly parseReply = parseTriedReply;

  complete(file: SourceFile, position: Position): Promise<Suggestions | null> {
    return getCompletions(file, position, this.host);
  }

  hover(file: SourceFile, position: Position): Promise<Hover | null> {
    return getHover(file, position, this.host);
  }

  define(file: SourceFile, position: Position): Promise<Location | null> {
    return findDefinition(file, position, this.host);
  }
}
