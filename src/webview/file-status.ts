/** What editors show about a .persona file's runs. Plain JSON, so it can be posted to a page. */
import type { AblationOptions } from '../studies/ablate/study.ts';
import type { StudyReport } from '../studies/common/kind.ts';
import type { FileFacts, RunFacts, RunStatus } from '../workflows/run-status.ts';

export interface FileStatus {
  /** From the latest run, or from the one in progress. */
  result: RunSnapshot | null;
  /** Null unless the file is being run. */
  progress: RunProgress | null;
}

/** What the analysis thread reads from a run directory. */
export interface RunResult {
  directory: string;
  /** ISO 8601. */
  started: string;
  models: string[];
  /** "GAD-7: 4.1 points more desirable, d 2.3 [1.9, 2.8]" */
  headline: string;
  report: StudyReport;
  facts: RunFacts;
  /** It lacks some control. */
  explainable: boolean;
  hasShift: boolean;
  /** What Find the Cause would search for. Null if the result leaves nothing to explain. */
  suggestedSearch: AblationOptions | null;
  /** Suggest a Fix has a result to start from. */
  fixable: boolean;
  comparable: boolean;
}

/** A run with its state, given the file as it is now. */
export interface RunSnapshot extends RunResult, Pick<FileFacts, 'substituteModels'> {
  status: RunStatus;
}

export type RunSummary = Omit<RunSnapshot, 'report'>;

export interface RunProgress {
  /** From 0 to 1. */
  fraction: number;
  /** "120 of 800 answers", or what the run is waiting for. */
  message: string;
}
