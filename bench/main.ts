/** `npm run bench` runs every benchmark; `npm run bench -- NAME [options]` runs one. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const getEntryPath = (name: string): string => join(import.meta.dirname, name, 'main.ts');
const names = readdirSync(import.meta.dirname).filter((name) => existsSync(getEntryPath(name)));
const [chosen, ...options] = process.argv.slice(2);

if (chosen !== undefined && !names.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Choose from: ${names.join(', ')}.`);
  process.exit(2);
}
for (const name of chosen === undefined ? names : [chosen]) {
  console.log(`\n## ${name}\n`);
  const command = [...process.execArgv, getEntryPath(name), ...options];
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
