import type { FileSource } from '../../input/files.ts';

/** How a thread reads what `owner` refers to. `bytes` is left out if it has that version already. */
export type SharedFileReader = (
  owner: string,
  path: string,
  maxBytes: number,
  knownVersion?: number,
) => Promise<{ version: number; bytes?: Uint8Array }>;

/** As `maxBytes`, it asks for the access check alone. */
const NO_CONTENT = 0;

/** The host's side. */
export function createFileServer(sourceFor: (owner: string) => FileSource): SharedFileReader {
  const versions = new WeakMap<Uint8Array, number>();
  let lastVersion = 0;
  return async (owner, path, maxBytes, knownVersion) => {
    if (maxBytes === NO_CONTENT) {
      await sourceFor(owner).checkAccess?.(path);
      return { version: 0 };
    }
    const bytes = await sourceFor(owner).read(path, maxBytes);
    if (!versions.has(bytes)) versions.set(bytes, ++lastVersion);
    const version = versions.get(bytes)!;
    return version === knownVersion ? { version } : { version, bytes };
  };
}

/** The thread's side. It keeps a file while it is unchanged, so a table is copied and parsed once. */
export function createCachedFileSource(read: SharedFileReader, owner: string): FileSource {
  const cache = new Map<string, { version: number; bytes: Uint8Array }>();
  return {
    checkAccess: async (path) => void (await read(owner, path, NO_CONTENT)),
    async read(path, maxBytes) {
      const known = cache.get(path);
      const { version, bytes = known!.bytes } = await read(owner, path, maxBytes, known?.version);
      cache.set(path, { version, bytes });
      return bytes;
    },
  };
}
