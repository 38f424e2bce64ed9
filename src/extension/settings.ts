import * as vscode from 'vscode';
import type { TokenPrice } from '../models/access.ts';

export interface Settings {
  endpoints: Record<string, string>;
  prices: Record<string, TokenPrice>;
  confirmAbove: number;
  maxCost?: number;
  concurrency?: number;
  separateCalls: boolean;
  /** Empty for the study's first model. */
  writer: string;
}

/** As plain data, which can be sent to a thread. package.json declares each, with its default. */
export function readSettings(file?: string): Settings {
  const scope = file === undefined ? null : vscode.Uri.file(file);
  const configuration = vscode.workspace.getConfiguration('personaLab', scope);
  const settings = JSON.parse(JSON.stringify(configuration)) as Settings;
  return {
    ...settings,
    maxCost: settings.maxCost ?? undefined,
    concurrency: settings.concurrency ?? undefined,
  };
}

export async function saveEndpoint(provider: string, address: string): Promise<void> {
  const endpoints = { ...readSettings().endpoints, [provider]: address };
  await vscode.workspace
    .getConfiguration('personaLab')
    .update('endpoints', endpoints, vscode.ConfigurationTarget.Global);
}
