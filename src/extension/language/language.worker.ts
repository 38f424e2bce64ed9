import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { OpenFile } from '../../language/open-file.ts';
import { createChannel } from '../threads/channel.ts';
import { createCachedFileSource, type SharedFileReader } from '../threads/shared-files.ts';

export type Method = keyof OpenFile;

export interface WorkerFunctions {
  /** Calls a method of the OpenFile that stands for the document `uri`. */
  call(uri: string, method: Method, args: unknown[]): unknown;
  close(uri: string): void;
}

export interface HostFunctions {
  read: SharedFileReader;
  models(): Promise<string[]>;
}

const open = new Map<string, OpenFile>();

const host = createBirpc<HostFunctions, WorkerFunctions>(
  {
    call(uri, method, args): unknown {
      const file =
        open.get(uri) ??
        new OpenFile({ files: createCachedFileSource(host.read, uri), models: host.models });
      open.set(uri, file);
      return (file[method] as (...args: unknown[]) => unknown).apply(file, args);
    },
    close: (uri) => void open.delete(uri),
  },
  createChannel(parentPort!),
);
