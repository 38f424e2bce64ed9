import type { StudyReport } from '../studies/common/kind.ts';

export const EXIT = { done: 0, unmet: 1, badInput: 2, stopped: 3 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export function getGateStatus({ passed, measured }: StudyReport): ExitStatus {
  return passed === false || !measured ? EXIT.unmet : EXIT.done;
}
