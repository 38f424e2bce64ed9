import { expect, it } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { withKeys } from '../support/studies.ts';

/** The caps under which each refusal must come. */
const HEAP = '--max-old-space-size=192';
const TIME_MS = 30_000;

const createLines = (count, line) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');
const laughs = createLines(
  12,
  (index) => `  a${index + 1}: &a${index + 1} [${Array(9).fill(`*a${index}`)}]`,
);
const fanOut = Array.from({ length: 8 }, (_, index) => [
  `_p${index}.prompt`,
  index < 7 ? `{{> p${index + 1}}}`.repeat(50) : '',
]);

it.each([
  ['file size', 'x'.repeat(3e6), 'the limit is 2 MB'],
  ['YAML size', withKeys(`persona: ${'['.repeat(1e6)}`), 'more than 200,000 keys'],
  ['YAML nesting', withKeys(`persona: ${'['.repeat(5e4)}${']'.repeat(5e4)}`), /nest.* 32/],
  ['YAML aliases', withKeys(`persona:\n  a0: &a0 [x]\n${laughs}`), 'aliases cannot be used'],
  ['unknown keys', withKeys(createLines(2e4, (index) => `k${index}: 1`)), 'Unknown key "k0"'],
  [
    'variants',
    withKeys(`variants:\n${createLines(1e4, (index) => `  v${index}: { a: 1 }`)}`),
    'limit is 100',
  ],
  ['tag size', `{{json ${'a '.repeat(8e5)}}}`, 'runs past 1000 characters'],
  [
    'tag nesting',
    `{{json ${'(json '.repeat(140)}a${')'.repeat(140)}}}`.repeat(200),
    'more than 32 deep',
  ],
  ['partials', '{{> p0}}', 'more than 500,000 steps'],
  ['rendered size', `{{#each items}}{{text}}${'x'.repeat(1e6)}{{/each}}`, '2,000,000 characters'],
  ['planned calls', withKeys('questionnaire: ipip-100\ntrials: 100000'), 'limit is 10,000,000'],
])('refuses a file past the limit on %s', { timeout: TIME_MS }, async (_, text, message) => {
  const directory = createTempDirectory({ 'a.persona': text, ...Object.fromEntries(fanOut) });
  const { status, stderr } = await runCli(directory, ['check'], { NODE_OPTIONS: HEAP });
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});
