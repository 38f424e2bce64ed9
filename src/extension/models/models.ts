import * as vscode from 'vscode';
import type { ModelAccess } from '../../models/access.ts';
import type { Completion, Model, Request } from '../../models/model.ts';
import { checkTrust } from '../errors.ts';
import { readSettings } from '../settings.ts';

export type Complete = (model: string, request: Request) => Promise<Completion>;

const MAX_RECENT_MODELS = 5;

/** The user's models and keys. The code that talks to models is loaded on first use. */
export class Models {
  /** What servers listed in this window, for completion. */
  readonly listedModels = new Set<string>();
  private readonly context: vscode.ExtensionContext;

  constructor(context: vscode.ExtensionContext) {
    this.context = context;
  }

  get access(): ModelAccess {
    const { endpoints, prices } = readSettings();
    return { endpoints, prices, keyFor: (origin) => this.context.secrets.get(origin) };
  }

  /** Secret storage cannot be listed, so the origins are kept beside it. */
  get originsWithKeys(): string[] {
    return this.context.globalState.get('originsWithKeys', []);
  }

  /** `undefined` removes the key. */
  async storeKey(origin: string, key: string | undefined): Promise<void> {
    const { secrets, globalState } = this.context;
    await (key === undefined ? secrets.delete(origin) : secrets.store(origin, key));
    const others = this.originsWithKeys.filter((other) => other !== origin);
    await globalState.update('originsWithKeys', key === undefined ? others : [...others, origin]);
  }

  get recent(): string[] {
    return this.context.globalState.get('recentModels', []);
  }

  /** The GGUF files among the recently picked models. */
  get recentFiles(): string[] {
    return this.recent.flatMap((name) => /^local\/(?!hf:)(.+\.gguf)$/i.exec(name)?.[1] ?? []);
  }

  /** Model names for completion. No server is contacted. */
  async listKnownModels(): Promise<string[]> {
    const { builtInModels } = await import('./built-in.ts');
    return [...new Set([...this.recent, ...builtInModels.keys(), ...this.listedModels])];
  }

  /** Resolves to undefined if the picker is dismissed. */
  async pick(): Promise<string | undefined> {
    const { pickModel } = await import('./pick-model.ts');
    try {
      const model = await pickModel(this);
      const recent = [...new Set([model, ...this.recent])].slice(0, MAX_RECENT_MODELS);
      await this.context.globalState.update('recentModels', recent);
      return model;
    } catch (error) {
      if (error instanceof vscode.CancellationError) return undefined;
      throw error;
    }
  }

  /** Each model stays open until `task` ends, so that the built-in one keeps its cache. */
  async runCalls<Result>(
    signal: AbortSignal,
    task: (complete: Complete) => Promise<Result>,
  ): Promise<Result> {
    checkTrust();
    const { openWithProgress } = await import('./open-with-progress.ts');
    const opened = new Map<string, Model>();
    return task(async (name, request) => {
      if (!opened.has(name)) opened.set(name, await openWithProgress(this, name, signal));
      return opened.get(name)!.complete(request, signal);
    }).finally(() => Promise.all(Array.from(opened.values(), (model) => model.close())));
  }
}
