import { readSourceFile } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { ModelError } from '../../models/errors.ts';
import { DEFAULT_LOCAL_MODEL } from '../../models/local/catalog.ts';
import { formatQuantity } from '../../report/format.ts';
import { replaceFile } from '../../runs/replace-file.ts';
import { getPersonaText } from '../../studies/effect/paraphrase.ts';
import { draftParaphrases } from '../../workflows/paraphrase.ts';
import { requireStudy } from '../../workflows/study-file.ts';
import { EXIT, type ExitStatus } from '../exit.ts';
import { printMessage, printResult } from '../output.ts';
import { createFileOptions, createModelAccess, type AccessOptions } from '../overrides.ts';
import { ProgressLine } from '../progress.ts';

interface ParaphraseOptions extends AccessOptions {
  model?: string[];
  count?: number;
  maxCost?: number;
  allowPath?: string[];
}

export async function addParaphrases(
  path: string,
  options: ParaphraseOptions,
): Promise<ExitStatus> {
  const study = await requireStudy(path, createFileOptions(options));
  getPersonaText(study);
  const [model = DEFAULT_LOCAL_MODEL] = study.models;
  printMessage(`Asking ${model} for paraphrases`);
  const line = new ProgressLine();
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  const result = await draftParaphrases(study, model, {
    count: options.count,
    maxCost: options.maxCost,
    access: createModelAccess(options, [model]),
    signal: controller.signal,
    onProgress: line.show,
  }).finally(() => {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
    line.end();
  });
  if ('reason' in result) {
    if (result.reason === 'error' && result.error instanceof ModelError) throw result.error;
    printMessage(`${result.message}\nTo resume, repeat the command.`);
    return EXIT.stopped;
  }

  const { file, drafts } = result;
  for (const draft of drafts) printResult(`${draft}\n`);
  if ((await readSourceFile(path)).text !== study.template.file.text) {
    throw new InputError('The file changed while the model wrote, so it was left alone.', {
      file: path,
    });
  }
  replaceFile(path, file.text);
  printMessage(
    `Added ${formatQuantity(drafts.length, 'paraphrase')} to ${path}. Check that each means the same before you run it.`,
  );
  return EXIT.done;
}
