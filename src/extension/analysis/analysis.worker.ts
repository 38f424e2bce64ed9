import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { createChannel } from '../threads/channel.ts';
import type { HostFunctions } from './analysis-client.ts';
import { runJobs } from './run-jobs.ts';
import { createStudyJobs } from './study-jobs.ts';
import { tableJobs } from './table-jobs.ts';

const jobs = {
  ...runJobs,
  ...tableJobs,
  ...createStudyJobs((...args): ReturnType<HostFunctions['read']> => host.read(...args)),
};

export type Jobs = typeof jobs;

const host = createBirpc<HostFunctions>(jobs, createChannel(parentPort!));
