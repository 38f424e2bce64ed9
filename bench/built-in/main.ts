import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readSourceFile } from '../../src/input/files.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { InputError } from '../../src/input/problem.ts';
import { installModel } from '../../src/models/local/cache.ts';
import { DEFAULT_LOCAL_MODEL, findLocalModel } from '../../src/models/local/catalog.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { measureSeconds, timeServer } from './server.ts';

const TRIALS = Number(process.argv[2] ?? 100);
const TARGET = 10;

const model = await installModel(findLocalModel(DEFAULT_LOCAL_MODEL)!);
const directory = await mkdtemp(join(tmpdir(), 'persona-bench-'));
try {
  const file = join(directory, 'public.persona');
  const persona = 'Imagine you are a random member of the public. Answer as that person would.';
  await writeFile(
    file,
    `---\nmodel: ${DEFAULT_LOCAL_MODEL}\nquestionnaire: gad-7\ntrials: ${TRIALS}\n---\n${persona}\n`,
  );
  const { study, problems } = await loadStudy(await readSourceFile(file));
  if (!study) throw new InputError(problems);

  const command = [getPackagePath('dist', 'cli.js'), 'run', file];
  const ours = await measureSeconds(() => promisify(execFile)(process.execPath, command));
  // The server is spared the comprehension check, which our time includes.
  const arms = planStudy(study).arms.filter(({ arm }) => !arm.id.includes('| check '));
  const server = await timeServer(model, arms);
  const ratio = server.seconds / ours;
  const verdict = `${TARGET}x: ${ratio >= TARGET ? 'met' : 'missed'}`;

  console.log(
    `${DEFAULT_LOCAL_MODEL}, GAD-7, ${TRIALS} trials, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`,
  );
  console.log('| Way | Seconds | Built-in is faster by | Target |\n|---|---|---|---|');
  console.log(`| Built-in model, whole process | ${ours.toFixed(1)} | | |`);
  console.log(
    `| llama-server | ${server.seconds.toFixed(1)} | ${ratio.toFixed(1)}x | ${verdict} |`,
  );
  if (server.estimatedCalls > 0) {
    console.log(
      `\nThe server's time is partly an estimate: its last ${server.estimatedCalls} calls were ` +
        'not made, and count at the pace of the like calls before them.',
    );
  }
} finally {
  await rm(directory, { recursive: true, force: true });
}
