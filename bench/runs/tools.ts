import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { getPackagePath } from '../../src/input/package-files.ts';
import { CONCURRENCY, type Work } from './work.ts';

const HOME = join(
  process.env.PERSONA_CI_TOOLS ?? join(homedir(), '.cache/persona-lab-ci'),
  'peers',
);
const PROMPTFOO_VERSION = '0.126.0';

export interface Order {
  work: Work;
  /** Empty, and the process's working directory. */
  directory: string;
  url: string;
  trials: number;
  /** Ask for many answers in one call, if the tool can. */
  grouped: boolean;
}

export interface Tool {
  id: string;
  name: string;
  /** It can ask for a prompt's answers with `n`, and keep them all. */
  usesN: boolean;
  install?(): void;
  command(order: Order): string[];
  env?: Record<string, string>;
}

export const OURS: Tool = {
  id: 'persona',
  name: 'Persona Lab',
  usesN: true,
  command: ({ work, url, trials, grouped }) => [
    ...[process.execPath, getPackagePath('dist', 'cli.js'), 'run', work.study, '--out', 'run'],
    ...['--model', 'bench', '--base-url', url, '--trials', String(trials)],
    ...['--concurrency', String(CONCURRENCY), ...(grouped ? [] : ['--separate-calls'])],
  ],
};

const promptfoo: Tool = {
  id: 'promptfoo',
  name: `promptfoo ${PROMPTFOO_VERSION}`,
  usesN: false,
  install() {
    const directory = join(HOME, 'promptfoo');
    const path = installFromCondaForge('node22', 'nodejs=22') + delimiter + process.env.PATH;
    if (existsSync(join(directory, 'node_modules/.bin/promptfoo'))) return;
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, 'package.json'), '{"private":true}');
    execFileSync('npm', ['install', '--no-audit', '--no-fund', `promptfoo@${PROMPTFOO_VERSION}`], {
      cwd: directory,
      env: { ...process.env, PATH: path },
    });
  },
  command({ work, directory, url, trials }) {
    const messages = ['system', 'user'].map((role) => ({ role, content: `{{${role}}}` }));
    const prompts = JSON.parse(readFileSync(work.promptsFile, 'utf8')) as object[];
    const config = {
      prompts: [JSON.stringify(messages)],
      providers: [{ id: 'openai:chat:bench', config: { apiBaseUrl: url, apiKey: 'none' } }],
      tests: prompts.map((vars) => ({ vars })),
    };
    writeFileSync(join(directory, 'promptfooconfig.json'), JSON.stringify(config));
    return [
      ...[join(HOME, 'node22/bin/node'), join(HOME, 'promptfoo/node_modules/.bin/promptfoo')],
      ...['eval', '--repeat', String(trials), '--max-concurrency', String(CONCURRENCY)],
      // As its troubleshooting page advises for large runs. A cache would replay answers.
      ...['--no-cache', '--no-table', '--no-progress-bar', '--no-share'],
    ];
  },
  env: {
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    PROMPTFOO_DISABLE_SHARING: '1',
    PROMPTFOO_DISABLE_REMOTE_GENERATION: '1',
    PROMPTFOO_DISABLE_DEBUG_LOG: '1',
  },
};

export const PEERS: Tool[] = [
  promptfoo,
  createPythonTool('inspect', 'Inspect', 'inspect-ai', '0.3.299', true),
  createPythonTool('edsl', 'EDSL', 'edsl', '1.0.9', false),
  createPythonTool('qstn', 'QSTN', 'qstn', '0.5.4', false),
];

function createPythonTool(
  id: string,
  name: string,
  pypi: string,
  version: string,
  usesN: boolean,
): Tool {
  const directory = join(HOME, pypi);
  return {
    id,
    name: `${name} ${version}`,
    usesN,
    install() {
      const bin = installFromCondaForge('python', 'python=3.12', 'uv');
      const uv = (...words: string[]): unknown => execFileSync(join(bin, 'uv'), [...words, '-q']);
      if (!existsSync(directory)) uv('venv', '--python', join(bin, 'python'), directory);
      // Compiled now, so that no timed run pays for it.
      uv(
        'pip',
        'install',
        '--compile-bytecode',
        '--python',
        directory,
        `${pypi}==${version}`,
        'openai',
      );
    },
    command: ({ work, url, trials, grouped }) => [
      ...[join(directory, 'bin/python'), getPackagePath('bench', 'runs', 'peers', `run_${id}.py`)],
      ...[work.promptsFile, url, String(trials), String(CONCURRENCY), grouped ? 'n' : 'separate'],
    ],
  };
}

/** Gives the directory of its programs. */
function installFromCondaForge(name: string, ...packages: string[]): string {
  const prefix = join(HOME, name);
  if (!existsSync(prefix)) {
    execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages]);
  }
  return join(prefix, 'bin');
}
