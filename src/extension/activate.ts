import type * as vscode from 'vscode';
import { AnalysisWorkerClient } from './analysis/analysis-client.ts';
import { CauseMarks } from './causes/marks.ts';
import { registerCommands } from './commands.ts';
import { registerEditing } from './editor/register.ts';
import { Models } from './models/models.ts';
import { registerPromptLenses } from './prompt-lenses.ts';
import { ResultsPanels } from './results/panels.ts';
import { ActiveRuns } from './runs/active-runs.ts';
import { registerCodeLenses } from './runs/code-lenses.ts';
import { FileStatuses } from './runs/file-statuses.ts';
import { RunHistory } from './runs/history.ts';
import { followRenames } from './runs/renames.ts';
import { RunsView } from './runs/runs-view.ts';
import { registerTesting } from './testing/controller.ts';
import { WorkspaceFiles } from './workspace-files.ts';

let active: ActiveRuns;

/** Only registers things. Model, chart and statistics code is loaded when it is first needed. */
export function activate(context: vscode.ExtensionContext): void {
  active = new ActiveRuns();
  const models = new Models(context);
  const files = new WorkspaceFiles(() => models.recentFiles);
  const analysis = new AnalysisWorkerClient(files);
  const history = new RunHistory(analysis, active);
  const statuses = new FileStatuses({ files, analysis, history, active });
  const panels = new ResultsPanels({ analysis, active, history, statuses });
  const runsView = new RunsView({ history, active, statuses });
  const causes = new CauseMarks({ statuses });
  const services = { files, models, analysis, active, history, statuses, panels, causes };

  context.subscriptions.push(
    registerEditing(services),
    registerCommands(services, runsView),
    registerCodeLenses(statuses),
    registerPromptLenses(services),
    registerTesting(services),
    followRenames(services),
    causes,
    runsView,
    panels,
    statuses,
    history,
    analysis,
    files,
  );
}

/** Lets each run close its journal and unlock its directory, so that it can be resumed at once. */
export async function deactivate(): Promise<void> {
  const runs = active.all;
  await Promise.all(runs.map(({ file }) => active.stop(file)));
  // The user did not cancel them. With no stop record, they read as interrupted.
  for (const { directory } of runs) (await import('../runs/stop-record.ts')).saveStop(directory);
}
