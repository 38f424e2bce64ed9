import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
// The package names itself, so this holds in the source tree, in dist/ and in the .vsix.
const manifestPath = require.resolve('persona-lab/package.json');

/** The path of a file that ships with the package. */
export function getPackagePath(...segments: string[]): string {
  return join(dirname(manifestPath), ...segments);
}
