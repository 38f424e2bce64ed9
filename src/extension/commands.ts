import * as vscode from 'vscode';
import type { ModelErrorDetails } from '../models/errors.ts';
import type { RunRef } from '../webview/results/protocol.ts';
import type { Removal } from './causes/causes.ts';
import { showError } from './errors.ts';
import type { ExtensionServices } from './services.ts';
import type { RunFileOptions } from './runs/run-file.ts';
import type { RunsView } from './runs/runs-view.ts';
import {
  resolveTargetFile,
  resolveTargetRun,
  resolveTargetSubject,
  type Target,
} from './targets.ts';

const WALKTHROUGH = 'persona-lab.persona-lab#start';

export function registerCommands(
  services: ExtensionServices,
  runsView: RunsView,
): vscode.Disposable {
  const getFile = (target: Target): Promise<string> => resolveTargetFile(services, target);
  const getRun = (target: Target): Promise<RunRef> => resolveTargetRun(services, target);
  const runFile = async (target: Target, options?: RunFileOptions): Promise<unknown> =>
    (await import('./runs/run-file.ts')).runFile(services, await getFile(target), options);
  // Each command's code is loaded when it is first used, which keeps activation quick.
  const commands: Record<string, (argument: never) => unknown> = {
    run: runFile,
    runWithModel: (target: Target & RunFileOptions) =>
      runFile(target, { chooseModel: true, failedModel: target?.failedModel }),
    runBatch: (target: Target) => runFile(target, { batch: true }),
    resume: async (target: Target) =>
      (await import('./runs/run-file.ts')).resumeRun(services, await getRun(target)),
    explain: async (target: Target) =>
      (await import('./runs/run-file.ts')).explainRun(services, await getRun(target)),
    judge: async (target: Target) =>
      (await import('./runs/judge.ts')).judgeRun(services, await getRun(target)),
    editStudy: async (target: Target) =>
      (await import('./runs/edit-study.ts')).editStudy(services, await getRun(target)),
    findCause: async (target: Target) =>
      (await import('./causes/commands.ts')).findCause(
        services,
        await getFile(target),
        target && 'directory' in target ? target.directory : undefined,
      ),
    tryWithout: async (removal: Removal) =>
      (await import('./causes/commands.ts')).tryWithout(services, removal),
    suggestFix: async (target: Target) =>
      (await import('./fixes/commands.ts')).suggestFix(
        services,
        await getFile(target),
        target && 'directory' in target ? target.directory : undefined,
      ),
    applyFix: async (target: Target) =>
      (await import('./fixes/commands.ts')).applyFix(
        services,
        await getFile(target),
        target && 'directory' in target ? target.directory : undefined,
      ),
    async cancel(target: Target) {
      const [only, ...others] = services.active.all;
      if (only) await services.active.stop(await getFile(target ?? (others[0] ? undefined : only)));
    },

    showResults: async (target: Target) => services.panels.show(await getRun(target)),
    compare: async (target: Target) =>
      (await import('./runs/compare.ts')).compareRun(services, await getRun(target)),
    deleteRun: async (target: Target) =>
      (await import('./runs/delete-run.ts')).deleteRun(services, await getRun(target)),
    export: async (target: Target) =>
      (await import('./results/export.ts')).exportResults(
        services,
        await resolveTargetSubject(services, target),
      ),
    refreshRuns: () => runsView.refresh(),

    newPersona: async () => (await import('./create/new-file.ts')).createPersona(),
    auditSelection: async () =>
      (await import('./create/audit-selection.ts')).auditSelection(services),
    importQuestionnaire: async (uri?: vscode.Uri) =>
      (await import('./create/import-questionnaire.ts')).importFile(uri),
    draftParaphrases: async (target: Target) =>
      (await import('./create/paraphrases.ts')).addParaphrases(services, await getFile(target)),
    analyzeVariables: async (uri?: vscode.Uri) =>
      (await import('./tables/analyze-table.ts')).analyzeVariables(services, uri),
    correctEstimates: async (target: Target) =>
      (await import('./tables/correct-estimates.ts')).correctEstimates(services, target),
    scorePredictions: async (uri?: vscode.Uri) =>
      (await import('./tables/analyze-table.ts')).scorePredictions(services, uri),
    matchTable: async (uri?: vscode.Uri) =>
      (await import('./tables/match-people.ts')).matchTable(services, uri),
    matchRun: async (target: Target) =>
      (await import('./tables/match-people.ts')).matchRun(services, target),

    setKey: async (failed?: ModelErrorDetails) =>
      (await import('./models/credentials.ts')).setKey(services.models, failed),
    removeKey: async () => (await import('./models/credentials.ts')).removeKey(services.models),
    getStarted: () =>
      vscode.commands.executeCommand('workbench.action.openWalkthrough', WALKTHROUGH),
  };
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`personaLab.${name}`, async (argument: never) => {
      try {
        return await command(argument);
      } catch (error) {
        return showError(error);
      }
    }),
  );
  return vscode.Disposable.from(...registered);
}
