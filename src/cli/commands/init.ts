import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { formatSuggestion } from '../../input/suggest.ts';
import { copyStarterTable, STARTERS } from '../../workflows/starters.ts';
import { printResult, quoteArgument, writeNewFile } from '../output.ts';

export async function writeStarter(
  file: string | undefined,
  options: { starter: string },
): Promise<void> {
  const starter = STARTERS.find(({ name }) => name === options.starter.toLowerCase());
  if (!starter) {
    const names = STARTERS.map(({ name }) => name);
    throw new InputError(
      `Unknown starter "${options.starter}".${formatSuggestion(options.starter, names)}`,
    );
  }
  const path = `${(file ?? starter.name).replace(/\.persona$/i, '')}.persona`;
  await writeNewFile(path, await readFile(starter.path), 'Give another name: persona init NAME');
  await copyStarterTable(starter, dirname(path));
  printResult(`Wrote ${path}. See its prompts, then run it:`);
  printResult(`  persona render ${quoteArgument(path)}\n  persona run ${quoteArgument(path)}`);
}
