import { InputError } from '../../input/problem.ts';
import { importQuestionnaire } from '../../questionnaires/import/import.ts';
import { formatQuantity } from '../../report/format.ts';
import { printMessage, printResult, writeNewFile } from '../output.ts';

interface Options {
  desirable?: string;
  form?: string;
  out?: string;
}

export async function importFile(file: string, { form, out, ...options }: Options): Promise<void> {
  const desirable = options.desirable?.toLowerCase();
  if (desirable !== undefined && desirable !== 'lower' && desirable !== 'higher') {
    throw new InputError(`--desirable is lower or higher, not "${options.desirable}".`);
  }
  const { yaml, items, notes, lacksDesirable } = await importQuestionnaire(file, {
    desirable,
    form,
  });
  if (out === undefined) printResult(yaml.trimEnd());
  else await writeNewFile(out, yaml, 'Delete it, or give another name to --out.');
  for (const note of notes) printMessage(note);
  printMessage(
    `Imported ${formatQuantity(items, 'item')}${out === undefined ? '' : ` into ${out}`}.`,
  );
  if (lacksDesirable) {
    printMessage(
      'Before using it, add "desirable: lower" or "desirable: higher", or give --desirable.',
    );
  }
}
