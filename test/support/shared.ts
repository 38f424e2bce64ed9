import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { join } from 'node:path';

const directory = fileURLToPath(new URL('../../../shared', import.meta.url));

/** Outside data is kept beside the checkout. Tests that need it use `describe.skipIf(noShared)`. */
export const noShared = !existsSync(join(directory, 'data'));

export const getSharedPath = (...segments) => join(directory, ...segments);
