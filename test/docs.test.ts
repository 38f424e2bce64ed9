import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../src/cli/program.ts';
import { readSourceFile } from '../src/input/files.ts';
import { LIMITS } from '../src/input/limits.ts';
import { loadStudy } from '../src/studies/load.ts';
import { listCodeBlocks } from './support/pages.ts';
import { loadStudyText } from './support/studies.ts';

const root = resolve(import.meta.dirname, '..');
const readPage = (page) => readFileSync(join(root, page), 'utf8');
const listFiles = (directory, ending) =>
  readdirSync(join(root, directory), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(directory, name));

const pages = ['README.md', ...listFiles('docs', '.md')];
const listAnchors = (path) =>
  Array.from(readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\s-]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(pages)('%s', (page) => {
  it('links only to what exists', () => {
    const links = Array.from(
      readPage(page).matchAll(/\]\((?!https?:)([^)]+)\)/g),
      (link) => link[1],
    );
    const broken = links.filter((link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(root, dirname(page), file) : join(root, page);
      return !existsSync(path) || (anchor && !listAnchors(path).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it('shows only commands and options that exist', () => {
    const { commands } = createProgram();
    const shown = readPage(page)
      .replaceAll('\\\n', '')
      .matchAll(/(?:^|`|npx (?:--no )?)persona (?!help)([a-z]+)([^`\n]*)/gm);
    const unknown = Array.from(shown).flatMap(([, name, rest]) => {
      const command = commands.find((one) => one.name() === name);
      if (!command) return rest.includes('--') ? [name] : [];
      const options = rest.split('&&')[0].match(/--[a-z-]+/g) ?? [];
      return options.filter((long) => !command.options.some((option) => option.long === long));
    });
    expect(unknown).toEqual([]);
  });

  it('has .persona examples that load cleanly', async () => {
    const files = { 'ratings.csv': readPage('starters/ratings.csv') };
    for (const text of listCodeBlocks(page, 'persona'))
      expect((await loadStudyText(text, files)).messages).toEqual([]);
  });
});

it('lists every page in the README, and every command and limit in the manual', () => {
  for (const page of pages.slice(1))
    expect(readPage('README.md')).toContain(page.replace('\\', '/'));
  for (const command of createProgram().commands) {
    expect(readPage('docs/command-line.md')).toContain(`persona ${command.name()}`);
  }
  for (const [name, limit] of Object.entries(LIMITS)) {
    const text = name.endsWith('Bytes') ? `${limit / 2 ** 20} MB` : limit.toLocaleString('en');
    expect(readPage('docs/file-format.md')).toContain(text);
  }
});

it.each(listFiles('examples', '.persona'))('%s loads cleanly', async (file) => {
  expect((await loadStudy(await readSourceFile(join(root, file)))).problems).toEqual([]);
});
