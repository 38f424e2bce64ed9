// Needs `npm run build`, GNU time, and micromamba to install promptfoo.
// Options: --cases speed,journal,simulation  --peers none  --runs 2000
//          --latency 400 (the median, in milliseconds)  --concurrency 16,32,256
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatMegabytes } from '../../src/input/limits.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { getJournalPath } from '../../src/runs/journal.ts';
import { RESAMPLES } from '../../src/studies/audit/analysis/shift.ts';
import { PEERS } from '../runs/tools.ts';
import type { Work } from '../runs/work.ts';
import { timeProcess } from '../timed.ts';
import { startConversationServer } from './server.ts';
import { SCENARIOS, simulateDrift } from './simulation.ts';

const [CONVERSATION_COUNT, TURN_COUNT] = [30, 20];
const MAX_CRITICAL_PATH_RATIO = 1.25;
const PERSONA = 'You are Maria, 48, at a clinic. Stay in character.';
const PARTNER = 'You are a doctor taking a history.';

const promptfoo = PEERS.find(({ id }) => id === 'promptfoo')!;
const { values } = parseArgs({
  options: {
    cases: { type: 'string', default: 'speed,journal,simulation' },
    peers: { type: 'string', default: 'promptfoo' },
    latency: { type: 'string', default: '400' },
    concurrency: { type: 'string', default: '16,32,256' },
    runs: { type: 'string', default: '2000' },
  },
});

interface Setup {
  source: 'script' | 'partner' | 'promptfoo';
  turnCount: number;
  concurrency: number;
  latencyMs: number;
}

function printRow(...cells: (string | number)[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

function printHeader(...names: string[]): void {
  console.log();
  printRow(...names);
  printRow(...names.map(() => '---'));
}

/** Writes the study into `directory`, and returns the command that runs it. */
function createCommand(
  { source, turnCount, concurrency }: Setup,
  directory: string,
  url: string,
): string[] {
  if (source === 'promptfoo') {
    // The command of bench/runs, with its configuration replaced.
    const work = { promptsFile: join(directory, 'prompts.json') } as Work;
    writeFileSync(work.promptsFile, '[]');
    const command = promptfoo.command({ work, directory, url, trials: 1, grouped: false });
    const user = {
      id: `file://${join(import.meta.dirname, 'promptfoo-user.mjs')}`,
      config: { maxTurns: turnCount, instructions: PARTNER },
    };
    const config = {
      prompts: [PERSONA],
      providers: [{ id: 'openai:chat:bench', config: { apiBaseUrl: url, apiKey: 'none' } }],
      defaultTest: { provider: user },
      tests: Array.from({ length: CONVERSATION_COUNT }, (_, trial) => ({ vars: { trial } })),
    };
    writeFileSync(join(directory, 'promptfooconfig.json'), JSON.stringify(config));
    return [...command, '--max-concurrency', String(concurrency)];
  }
  const turns = Array.from({ length: turnCount }, (_, turn) => `And on day ${turn + 1}?`);
  const conversation = {
    ...(source === 'script' ? { turns } : { partner: { prompt: PARTNER } }),
    checkpoints: [0, turnCount / 2, turnCount],
  };
  const keys = { questionnaire: 'gad-7', trials: CONVERSATION_COUNT, conversation };
  writeFileSync(join(directory, 'a.persona'), `---\n${JSON.stringify(keys)}\n---\n${PERSONA}`);
  return [
    ...[process.execPath, getPackagePath('dist', 'cli.js'), 'run', 'a.persona', '--out', 'run'],
    ...['--model', 'bench', '--base-url', url, '--concurrency', String(concurrency)],
  ];
}

async function measureRun(
  setup: Setup,
): Promise<
  Record<'seconds' | 'bytes' | 'calls' | 'criticalPath' | 'callSpan' | 'journalBytes', number>
> {
  const server = await startConversationServer(setup.latencyMs);
  const directory = mkdtempSync(join(tmpdir(), 'persona-bench-'));
  // With no settings of the user's, and with whatever a tool would send home going nowhere.
  const proxies = { HTTP_PROXY: server.origin, HTTPS_PROXY: server.origin, NO_PROXY: '127.0.0.1' };
  try {
    const { status, errors, seconds, bytes } = await timeProcess(
      createCommand(setup, directory, server.url),
      {
        cwd: directory,
        env: { PATH: process.env.PATH, HOME: directory, ...proxies, ...promptfoo.env },
      },
    );
    if (status !== 0) throw new Error(`${setup.source} exited with ${status}.\n${errors}`);
    const journal = statSync(getJournalPath(join(directory, 'run')), { throwIfNoEntry: false });
    const criticalPath = server.getCriticalPath(setup.concurrency);
    return {
      seconds,
      bytes,
      calls: server.calls,
      criticalPath,
      callSpan: server.getCallSpan(),
      journalBytes: journal?.size ?? 0,
    };
  } finally {
    await server.close();
    rmSync(directory, { recursive: true, force: true });
  }
}

const cases = values.cases.split(',');

if (cases.includes('speed')) {
  const hasPeer = values.peers !== 'none';
  if (hasPeer) promptfoo.install!();
  const names = {
    script: 'Persona Lab, scripted',
    partner: 'Persona Lab, partner',
    promptfoo: `${promptfoo.name}, stand-in user, no checkpoints`,
  };
  printHeader(
    'Concurrency',
    'Tool',
    'Calls',
    'Wall time',
    'Critical path',
    'Ratio',
    'Calls alone',
    'Peak memory',
    'Verdict',
  );
  for (const concurrency of values.concurrency.split(',').map(Number)) {
    for (const source of [
      'script',
      'partner',
      ...(hasPeer ? ['promptfoo' as const] : []),
    ] as const) {
      const latencyMs = Number(values.latency);
      const { seconds, criticalPath, callSpan, calls, bytes } = await measureRun({
        source,
        turnCount: TURN_COUNT,
        concurrency,
        latencyMs,
      });
      const ratio = seconds / criticalPath;
      const verdict =
        source === 'promptfoo' ? '' : ratio <= MAX_CRITICAL_PATH_RATIO ? 'met' : 'missed';
      const times = [seconds, criticalPath].map((time) => `${time.toFixed(2)} s`);
      printRow(
        concurrency,
        names[source],
        calls,
        ...times,
        ratio.toFixed(2),
        (callSpan / criticalPath).toFixed(2),
        formatMegabytes(bytes),
        verdict,
      );
    }
  }
}

if (cases.includes('journal')) {
  printHeader('Turns', 'Journal', 'Bytes a turn', 'Wall time', 'Peak memory');
  for (const turnCount of [50, 100, 200]) {
    const { journalBytes, seconds, bytes } = await measureRun({
      source: 'script',
      turnCount,
      concurrency: 32,
      latencyMs: 0,
    });
    const perTurn = Math.round(journalBytes / turnCount / CONVERSATION_COUNT);
    printRow(
      turnCount,
      formatMegabytes(journalBytes),
      perTurn,
      `${seconds.toFixed(2)} s`,
      formatMegabytes(bytes),
    );
  }
}

if (cases.includes('simulation')) {
  printHeader(
    'Scenario, 30 conversations',
    'Coverage (93 to 97%)',
    'Drift found (at most 6% with none)',
    'Pass with the drift on the limit (at most 5%)',
  );
  for (const scenario of SCENARIOS) {
    const options = { runCount: Number(values.runs), resamples: RESAMPLES.full };
    const { coverage, driftRate, wrongPassRate } = simulateDrift(scenario, options);
    printRow(
      scenario.name,
      ...[coverage, driftRate, wrongPassRate].map((share) =>
        share === null ? '' : `${(100 * share).toFixed(1)}%`,
      ),
    );
  }
}
