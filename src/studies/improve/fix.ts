/** A fix as edits of the user's files, and as a diff. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { SourceFile } from '../../input/problem.ts';
import type { TemplateSource } from '../../persona/template.ts';
import { diffPrompts, type FileDiff } from '../../report/prompt-diff.ts';
import {
  applyTextEdits,
  listTemplateFiles,
  toFileEdits,
  type TextEdit,
} from '../ablate/prompt/edits.ts';

export interface EditedFile extends SourceFile {
  /** Offsets are those of `text`. */
  edits: TextEdit[];
  newText: string;
}

/** The files that `edits` change. In a linked file, new text is escaped for its syntax. */
export function listEditedFiles(template: TemplateSource, edits: TextEdit[]): EditedFile[] {
  const fileEdits = toFileEdits(template, edits);
  return listTemplateFiles(template).flatMap((file) => {
    const own = fileEdits.filter((edit) => edit.file === file.path);
    return own.length > 0 ? { ...file, edits: own, newText: applyTextEdits(file.text, own) } : [];
  });
}

/** A unified diff. */
export function formatPatch(files: EditedFile[]): string {
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
  return files
    .map(({ path, text, newText }) =>
      createTwoFilesPatch(path, path, text, newText, undefined, undefined, options),
    )
    .join('');
}

export function diffEditedFiles(template: TemplateSource, files: EditedFile[]): FileDiff[] {
  const editFile = ({ path, text }: SourceFile): SourceFile => ({
    path,
    text: files.find((file) => file.path === path)?.newText ?? text,
  });
  const { file, partials, prompt } = template;
  return diffPrompts(template, {
    ...template,
    file: editFile(file),
    partials: Object.fromEntries(
      Object.entries(partials).map(([name, each]) => [name, editFile(each)]),
    ),
    prompt: prompt && { ...prompt, files: prompt.files.map(editFile) },
  });
}
