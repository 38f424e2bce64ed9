import type { ServerOptions } from '../server.ts';
import type { Measure } from './measure.ts';

export interface Figures {
  ours: Measure;
  promptfoo?: Measure;
  /** The quickest of the other peers. */
  best?: Measure;
  /** The least time that separate calls can take at this latency and concurrency. */
  floorSeconds: number;
}

export interface Verdict {
  target: string;
  measured: string;
  met: boolean;
}

export interface Case extends ServerOptions {
  id: string;
  name: string;
  grouped: boolean;
  /** Ours alone, at this many answers. */
  answers?: number;
  /** Nearly every answer then takes its own prompt and call, so there is no time limit. */
  population?: boolean;
  verdicts(figures: Figures): (Verdict | undefined)[];
}

const MB = 1024 * 1024;

export const CASES: Case[] = [
  {
    id: 'n',
    name: '200 ms a call, server takes `n`',
    latency: 200,
    n: 'honoured',
    grouped: true,
    verdicts: ({ ours, promptfoo, best }) => [
      checkSpeedup('promptfoo', 100, ours, promptfoo),
      { target: 'at most 110 calls', measured: `${ours.calls}`, met: ours.calls <= 110 },
      checkSpeedup('the best other peer', 2, ours, best),
    ],
  },
  {
    id: 'separate',
    name: '200 ms a call, separate calls',
    latency: 200,
    n: 'honoured',
    grouped: false,
    verdicts: (figures) => [checkOverhead(figures)],
  },
  {
    id: 'refused',
    name: '200 ms a call, server refuses `n`',
    latency: 200,
    n: 'refused',
    grouped: true,
    verdicts: (figures) => [checkOverhead(figures)],
  },
  {
    id: 'instant',
    name: 'Instant server, separate calls',
    latency: 0,
    n: 'honoured',
    grouped: false,
    verdicts: ({ ours, promptfoo, best }) => [
      checkSpeedup('promptfoo', 10, ours, promptfoo),
      promptfoo && {
        target: "half of promptfoo's memory",
        measured: (ours.bytes / promptfoo.bytes).toFixed(2),
        met: ours.bytes <= promptfoo.bytes / 2,
      },
      checkSpeedup('the best other peer', 4, ours, best),
    ],
  },
  {
    id: 'million',
    name: 'A million answers, run and report',
    latency: 0,
    n: 'honoured',
    grouped: true,
    answers: 1_000_000,
    verdicts: ({ ours }) => [checkMemory(ours)],
  },
  {
    id: 'population',
    name: 'The same, with a persona for each trial',
    latency: 0,
    n: 'honoured',
    grouped: true,
    answers: 1_000_000,
    population: true,
    verdicts: ({ ours }) => [checkMemory(ours)],
  },
];

function checkMemory({ bytes, finished }: Measure): Verdict {
  const measured = `${Math.round(bytes / MB)} MB`;
  return { target: 'under 500 MB', measured, met: finished && bytes < 500 * MB };
}

function checkSpeedup(
  than: string,
  times: number,
  ours: Measure,
  peer?: Measure,
): Verdict | undefined {
  if (!peer) return undefined;
  const ratio = peer.seconds / ours.seconds;
  return {
    target: `${times} times faster than ${than}`,
    measured: `${peer.finished ? '' : 'over '}${ratio.toFixed(1)}`,
    met: ratio >= times,
  };
}

function checkOverhead({ ours, floorSeconds }: Figures): Verdict {
  const ratio = ours.seconds / floorSeconds;
  return {
    target: `within 1.15 times the floor of ${floorSeconds.toFixed(1)} s`,
    measured: ratio.toFixed(2),
    met: ratio <= 1.15,
  };
}
