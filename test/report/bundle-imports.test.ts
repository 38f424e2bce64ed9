import { build } from 'esbuild';
import { expect, test } from 'vitest';

async function listPackages(entry) {
  const options = { bundle: true, write: false, metafile: true, platform: 'node', format: 'esm' };
  const { metafile } = await build({ ...options, entryPoints: [entry], packages: 'external' });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  return imports.map(({ path }) => path).join(' ');
}

// Every `persona run` loads these two.
test('the terminal loads neither Plot nor Preact, and the HTML export no Plot', async () => {
  expect(await listPackages('src/report/terminal.ts')).not.toMatch(/plot|preact/);
  expect(await listPackages('src/report/export/html.tsx')).not.toMatch(/plot|linkedom/);
  expect(await listPackages('src/report/export/svg.ts')).toMatch(/plot/);
});
