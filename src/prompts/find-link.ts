/** Between a place in an application's file and the `prompt` key that names it. */
import { InputError, type SourceFile, type Span } from '../input/problem.ts';
import { compilePrompt, getSyntaxFromPath, parseSourceCode } from './compile.ts';
import { listPromptPassages } from './edits.ts';
import type { LinkedPrompt } from './prompt.ts';
import { Compiler, type FileAccess } from './syntaxes/compiler.ts';

/**
 * The prompt that holds `selection`. Null if no link can name it, as for one paragraph of a
 * document. Throws an InputError if the prompt cannot be compiled.
 */
export async function findSelectedPrompt(
  file: SourceFile,
  selection: Span,
  access?: FileAccess,
): Promise<{ symbol?: string; prompt: LinkedPrompt } | null> {
  const syntax = getSyntaxFromPath(file.path);
  const selected = file.text.slice(selection.start, selection.end).trim();
  if (!syntax) return null;
  if (syntax !== 'python' && syntax !== 'javascript') {
    const isPart = selected !== '' && selected !== file.text.trim();
    const isDocument = syntax === 'text' || (syntax === 'messages' && !/^\s*\[/.test(file.text));
    return isDocument && (isPart || syntax === 'messages')
      ? null
      : { prompt: (await compilePrompt(file, {}, access)).prompt };
  }
  const start =
    selection.start + Math.max(0, file.text.slice(selection.start, selection.end).search(/\S/));
  const symbols = (await listSymbols(file)).filter(
    ({ span }) => span.start <= start + selected.length && start < span.end,
  );
  let failure: InputError | undefined;
  // Inner symbols come last.
  for (const { symbol } of symbols.reverse()) {
    try {
      const { prompt } = await compilePrompt(file, { symbol }, access);
      const ranges = listPromptPassages(prompt).flatMap((passage) => passage.ranges);
      const isSelected = ranges.some(
        (range) => range.start <= selection.end && selection.start < range.end,
      );
      if (isSelected || (ranges.length > 0 && selected === symbol.split('.').at(-1)))
        return { symbol, prompt };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return null;
}

/** Empty for a file that is not source code. Throws an InputError if it cannot be parsed. */
export async function listSymbols(file: SourceFile): Promise<{ symbol: string; span: Span }[]> {
  return (
    (await parseSourceCode(new Compiler(file), getSyntaxFromPath(file.path)))?.listSymbols() ?? []
  );
}
