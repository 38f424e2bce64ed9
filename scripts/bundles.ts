import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BuildOptions } from 'esbuild';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' });

/** `src/any/NAME.worker.ts` becomes `dist/workers/NAME.js`, and likewise for other suffixes. */
function findEntryPoints(suffix: string, directory: string): Record<string, string> {
  const files = sources.filter((file) => file.endsWith(suffix));
  return Object.fromEntries(
    files.map((file) => [`${directory}/${basename(file, suffix)}`, join('src', file)]),
  );
}

const shared = {
  bundle: true,
  minify: true,
  metafile: true,
  outdir: 'dist',
  logLevel: 'warning',
} satisfies BuildOptions;

/** Split into chunks, so that a command, or the extension's activation, loads only what it uses. */
export const programs = {
  ...shared,
  entryPoints: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    activate: 'src/extension/activate.ts',
    ...findEntryPoints('.worker.ts', 'workers'),
  },
  platform: 'node',
  // The extension shares these chunks, and VS Code 1.114 runs Node 22.
  target: 'node22',
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  external: ['node-llama-cpp', 'vscode'],
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
} satisfies BuildOptions;

export const pages = {
  ...shared,
  entryPoints: findEntryPoints('.browser.tsx', 'browser'),
  target: 'es2022',
  loader: { '.ttf': 'file' },
  assetNames: 'browser/[name]',
} satisfies BuildOptions;
