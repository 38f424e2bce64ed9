import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

export const NOTICES_FILE = join('dist', 'THIRD-PARTY-NOTICES.txt');

interface PackageManifest {
  name: string;
  version: string;
  license?: string;
}

/** The packages that these files belong to, each by its directory. */
export function listPackageDirectories(files: string[]): string[] {
  const directories = files.map(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  return [...new Set(directories.flat())].sort();
}

/** Each different licence text, under the packages that ship it. */
export async function createNotices(directories: string[]): Promise<string> {
  const titlesByText = new Map<string, string[]>();
  for (const { title, text } of await Promise.all(directories.map(readLicence))) {
    titlesByText.set(text, [...(titlesByText.get(text) ?? []), title]);
  }
  return [...titlesByText].map(([text, titles]) => formatNotice(titles.join('\n'), text)).join('');
}

export function formatNotice(title: string, text: string): string {
  return `${'='.repeat(80)}\n${title}\n\n${text.trim()}\n\n`;
}

async function readLicence(directory: string): Promise<{ title: string; text: string }> {
  const read = (file: string): Promise<string> => readFile(join(directory, file), 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json')) as PackageManifest;
  const texts = (await readdir(directory, { withFileTypes: true }))
    .filter((entry) => entry.isFile() && /^(licen[sc]e|notice|copying)/i.test(entry.name))
    .map((entry) => read(entry.name));
  const title = `${name} ${version}${license ? ` (${license})` : ''}`;
  return { title, text: (await Promise.all(texts)).join('\n') };
}
