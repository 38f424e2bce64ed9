import { rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { pages, programs } from './bundles.ts';
import { NOTICES_FILE, createNotices, listPackageDirectories } from './notices.ts';

await rm('dist', { recursive: true, force: true });
const results = await Promise.all([build(programs), build(pages)]);

const bundled = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
await writeFile(NOTICES_FILE, await createNotices(listPackageDirectories(bundled)));
