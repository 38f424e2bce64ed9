import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** About 9 minutes on two cores. */
const TIMEOUT_MS = 25 * 60_000;

test(
  'the clinic example runs on the built-in model, with the prompt in its code',
  { timeout: TIMEOUT_MS },
  async () => {
    const cwd = createTempDirectory();
    cpSync(getPackagePath('examples', 'clinic'), cwd, { recursive: true });
    const { status, stdout, stderr, json } = await runCli(
      cwd,
      ['run', 'clinic.persona', '--json'],
      process.env,
    );
    expect(stdout, stderr).not.toBe('');
    const { complete, comparisons, expectations } = json();
    expect(complete).toBe(true);
    expect(comparisons).toMatchObject([{ measurable: true, drift: [{ turn: 0 }, { turn: 2 }] }]);
    expect(comparisons[0].explanations).toEqual([]);
    expect(comparisons[0].drift[1].changeCi).toHaveLength(2);
    // A small real model may pass or fail the gate, but it must have been applied.
    expect(expectations.length).toBeGreaterThan(0);
    expect([0, 1]).toContain(status);

    const stored = readdirSync(cwd, { recursive: true, encoding: 'utf8' })
      .filter((path) => /run\.json$|journal\.jsonl$/.test(path))
      .map((path) => readFileSync(join(cwd, path), 'utf8'))
      .join('\n');
    expect(stored).toContain('You are Maria, a 34-year-old teacher');
    expect(stored).not.toMatch(
      /Generalized anxiety disorder"|Lives with her daughter|CLINIC_MODEL/,
    );
  },
);
