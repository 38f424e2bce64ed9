// These files and run directories were stored by releases 0.1.0 and 0.2.0, from a simulated model's
// replies. They must open, whole, in every later release. Never edit or regenerate them.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readReport, runStudy } from '../../src/index.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startServer } from '../support/server.ts';

describe.each([
  [1, 'audit', 'audit.persona'],
  [1, 'effect', 'ratings.persona'],
  [2, 'audit', 'audit.persona'],
  [2, 'effect', 'ratings.persona'],
])('a format %i %s run', (format, kind, file) => {
  const fixtures = join(import.meta.dirname, `../fixtures/format-${format}`);
  const expected = JSON.parse(readFileSync(join(fixtures, 'expected.json'), 'utf8'), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 9) : value,
  );

  it('gives the same figures', async () => {
    expect(await readReport(join(fixtures, kind))).toMatchObject(expected[kind]);
  });

  it('is still the run of its file, which has nothing left to ask', async () => {
    const server = await startServer();
    onTestFinished(server.close);
    const out = createTempDirectory();
    cpSync(join(fixtures, kind), out, { recursive: true });
    const options = { baseUrl: server.url, model: 'simulated', out, acceptServerChange: true };
    const { report } = await runStudy(join(fixtures, file), options);
    expect(report).toMatchObject(expected[kind]);
    expect(server.calls).toBe(0);
    expect(JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).format).toBe(3);
    expect(await readReport(out)).toMatchObject(expected[kind]);
  });
});
