import type { AnalysisWorkerClient } from './analysis/analysis-client.ts';
import type { CauseMarks } from './causes/marks.ts';
import type { Models } from './models/models.ts';
import type { ResultsPanels } from './results/panels.ts';
import type { ActiveRuns } from './runs/active-runs.ts';
import type { FileStatuses } from './runs/file-statuses.ts';
import type { RunHistory } from './runs/history.ts';
import type { WorkspaceFiles } from './workspace-files.ts';

/** The singletons of one window. */
export interface ExtensionServices {
  files: WorkspaceFiles;
  models: Models;
  analysis: AnalysisWorkerClient;
  active: ActiveRuns;
  history: RunHistory;
  statuses: FileStatuses;
  panels: ResultsPanels;
  causes: CauseMarks;
}

/** What the editors, the preview and the language features use. */
export type EditorServices = Pick<ExtensionServices, 'files' | 'models' | 'statuses' | 'causes'>;
