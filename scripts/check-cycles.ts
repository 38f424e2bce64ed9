/**
 * Fails if sibling directories of src/ import each other in a cycle, type imports included. A
 * directory counts with all that is below it.
 */
import { globSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import ts from 'typescript';

/** For each directory, the directories that it imports, each with one file that does. */
const graph = new Map<string, Map<string, string>>();
for (const file of globSync('src/**/*.{ts,tsx}')) {
  for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
    if (!fileName.startsWith('.')) continue;
    const from = dirname(file).split(sep);
    const to = dirname(join(dirname(file), fileName)).split(sep);
    const depth = from.findIndex((name, index) => name !== to[index]);
    // Neither is a sibling of the other if one holds the other.
    if (depth < 0 || depth >= to.length) continue;
    const source = join(...from.slice(0, depth + 1));
    const edges = graph.get(source) ?? new Map<string, string>();
    graph.set(source, edges.set(join(...to.slice(0, depth + 1)), file));
  }
}

const visited = new Set<string>();

function visitDirectory(directory: string, path: string[]): void {
  if (path.includes(directory)) {
    const cycle = [...path.slice(path.indexOf(directory)), directory];
    const steps = cycle
      .slice(1)
      .map((to, index) => `${graph.get(cycle[index]!)!.get(to)} imports ${to}`);
    console.error(`Import cycle between directories:\n  ${steps.join('\n  ')}`);
    process.exitCode = 1;
  }
  if (visited.has(directory)) return;
  visited.add(directory);
  for (const next of graph.get(directory)?.keys() ?? []) visitDirectory(next, [...path, directory]);
}

for (const directory of graph.keys()) visitDirectory(directory, []);
