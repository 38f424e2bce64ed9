import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { appendFile, cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { formatNotice, NOTICES_FILE, createNotices } from '../notices.ts';

/** For each VS Code platform, the package with llama.cpp built for its CPU, or for Metal. */
export const BINARIES = {
  'linux-x64': 'linux-x64',
  'linux-arm64': 'linux-arm64',
  'darwin-arm64': 'mac-arm64-metal',
  'darwin-x64': 'mac-x64',
  'win32-x64': 'win-x64',
  'win32-arm64': 'win-arm64',
};

export type Target = keyof typeof BINARIES;

type LockedPackages = Record<string, { version: string } & Record<string, unknown>>;

/**
 * Adds node-llama-cpp, which cannot be bundled, with what it needs and one platform's binary.
 * They go under dist/ because vsce, told to skip dependencies, leaves out only the root's node_modules.
 */
export async function addRuntime(stage: string, target: Target): Promise<void> {
  const lock = await readFile('package-lock.json', 'utf8');
  const { packages } = JSON.parse(lock) as { packages: LockedPackages };
  const needed = Object.entries(packages)
    .filter(([path, { dev, devOptional, optional }]) => path && !(dev || devOptional || optional))
    .map(([path]) => path);
  const getStagedPath = (path: string): string => join(stage, 'dist', path);
  for (const path of needed) await copyPackage(path, getStagedPath(path));

  const name = `@node-llama-cpp/${BINARIES[target]}`;
  const binary = `node_modules/${name}`;
  if (existsSync(binary)) await copyPackage(binary, getStagedPath(binary));
  else await fetchPackage(name, packages[binary]!.version, getStagedPath(binary));

  const llama = await readFile('scripts/vsix/llama.cpp-license.txt', 'utf8');
  const notices = await createNotices([...needed, binary].map(getStagedPath));
  await appendFile(join(stage, NOTICES_FILE), notices + formatNotice('llama.cpp (MIT)', llama));
}

/** Without nested packages, which the lock file lists by themselves. */
async function copyPackage(from: string, to: string): Promise<void> {
  await cp(from, to, {
    recursive: true,
    filter: (path) => relative(from, path) !== 'node_modules',
  });
}

async function fetchPackage(name: string, version: string, to: string): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), 'persona-binary-'));
  try {
    // --force lets npm install a package that is meant for another platform.
    const flags = ['--prefix', directory, '--force', '--ignore-scripts', '--no-audit', '--no-fund'];
    const npm = process.env.npm_execpath!;
    await promisify(execFile)(process.execPath, [npm, 'install', ...flags, `${name}@${version}`]);
    await copyPackage(join(directory, 'node_modules', name), to);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
