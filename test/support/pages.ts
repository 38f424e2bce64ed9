import { readFileSync } from 'node:fs';

/** The contents of a page's fenced blocks. `page` is relative to the repository's root. */
export function listCodeBlocks(page, language) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
  const pattern = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm');
  return Array.from(text.matchAll(pattern), ([, content]) => content);
}
