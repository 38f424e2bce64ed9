import * as vscode from 'vscode';
import { InputError } from '../../input/problem.ts';
import { FIRST_PROMPT, type Selection, type TriedReply } from '../../language/preview/preview.ts';
import type { Location } from '../../language/types.ts';
import type {
  Direction,
  FromPreview,
  PreviewState,
  ToPreview,
} from '../../webview/editor/protocol.ts';
import type { RunSnapshot } from '../../webview/file-status.ts';
import { showError } from '../errors.ts';
import { toSourceFile } from '../language/language-client.ts';
import { skipSupersededCalls } from '../language/skip-superseded.ts';
import type { Complete } from '../models/models.ts';
import { confirmAction } from '../notify.ts';
import { readSettings } from '../settings.ts';
import type { EditingContext } from './register.ts';
import { writeFrontMatter } from './documents.ts';
import { changeSetup } from './setup-controls.ts';

/** The estimate waits for a pause in the typing. The preview never does. */
const ESTIMATE_DEBOUNCE_MS = 250;
/** "Try once" asks before it plays a longer history. */
const MAX_UNCONFIRMED_CALLS = 10;

export interface PreviewTarget {
  post(message: ToPreview): void;
  show(location: Location): Promise<void>;
  step(direction: Direction): Promise<void>;
}

/** The extension's side of one preview, from the moment that its page has loaded. */
export class PreviewSession implements vscode.Disposable {
  private selection = FIRST_PROMPT;
  private postedResult: RunSnapshot | null = null;
  /** The last of the edits, undos and saves so far, which reach the document in order. */
  private lastEdit: Promise<unknown> = Promise.resolve();
  private estimateTimer?: NodeJS.Timeout;
  /** Pending "Try once" calls, by column. */
  private readonly calls = new Map<string, AbortController>();
  private readonly listeners: vscode.Disposable[];
  private readonly refresh = skipSupersededCalls(() => this.postPreview(), showError);
  private readonly estimate = skipSupersededCalls(() => this.postEstimate(), showError);
  private readonly document: vscode.TextDocument;
  private readonly context: EditingContext;
  private readonly target: PreviewTarget;

  constructor(document: vscode.TextDocument, context: EditingContext, target: PreviewTarget) {
    this.document = document;
    this.context = context;
    this.target = target;
    const { uri } = document;
    const { statuses } = context.services;
    this.listeners = [
      context.checker.onDidCheck((checked) => checked === document && this.handleCheck()),
      statuses.onDidChange((changed) => {
        if (changed.toString() === uri.toString()) this.postStatus();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.update({ trusted: true })),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('personaLab')) this.estimate();
      }),
    ];
    target.post({ type: 'file', uri: uri.toString() });
    this.update({ trusted: vscode.workspace.isTrusted });
    this.postStatus();
    context.checker.trackDocument(document);
    this.handleCheck();
  }

  async receive(message: FromPreview): Promise<void> {
    const { document, context } = this;
    const enqueue = async (edit: () => Thenable<unknown>): Promise<void> =>
      void (await (this.lastEdit = this.lastEdit.then(edit).then(undefined, showError)));
    // Run and "Try once" must see the number that was just typed.
    if (message.type === 'command' || message.type === 'try') await this.lastEdit;
    switch (message.type) {
      case 'step':
        return enqueue(() => this.target.step(message.direction));
      case 'save':
        // VS Code's own save ignores a side preview, and waits only briefly for the last keys.
        return enqueue(async () => document.isDirty && !document.isUntitled && document.save());
      case 'select':
        this.selection = message.selection;
        return this.refresh();
      case 'try':
        return this.tryPrompt(message.column);
      case 'stopTrying':
        return this.calls.get(message.column)?.abort();
      case 'show':
        return this.target.show(message.location);
      case 'command':
        return message.command === 'trust'
          ? vscode.commands.executeCommand('workbench.trust.manage')
          : vscode.commands.executeCommand(`personaLab.${message.command}`, document.uri);
      default: {
        const setup = context.checker.getLatestCheck(document)?.setup;
        if (!setup) return;
        const change = (): Promise<void> => changeSetup(message, setup, document, context.services);
        // A picker can stay open indefinitely.
        await (message.type === 'setCount' ? enqueue(change) : change());
      }
    }
  }

  dispose(): void {
    clearTimeout(this.estimateTimer);
    for (const call of this.calls.values()) call.abort();
    vscode.Disposable.from(...this.listeners).dispose();
  }

  /** Sends one column's prompt. Nothing is journaled. */
  private async tryPrompt(column: string): Promise<void> {
    this.calls.get(column)?.abort();
    const call = new AbortController();
    this.calls.set(column, call);
    const reply = await this.requestReply(column, call.signal).catch((error: unknown) => {
      if (!call.signal.aborted) showError(error);
      return null;
    });
    if (!call.signal.aborted) this.target.post({ type: 'tried', column, reply });
  }

  private async requestReply(column: string, signal: AbortSignal): Promise<TriedReply | null> {
    const { document, selection } = this;
    const { client, services } = this.context;
    // The preview may still show the last text that had no errors.
    const { diagnostics } = await client.call(document.uri, 'check', toSourceFile(document));
    const error = diagnostics.find(({ severity }) => severity === 'error');
    if (error)
      throw new InputError(`Nothing was sent, because the file has an error. ${error.message}`);
    const first = await client.call(document.uri, 'getRequest', selection, column);
    if (!first) return null;
    // The model decides the default reply format, and so the prompt.
    if (!first.model) {
      const model = await services.models.pick();
      if (!model) return null;
      await writeFrontMatter(document, ['model'], [model]);
    }
    if (first.pendingInputCount > MAX_UNCONFIRMED_CALLS) {
      const detail = `Its history takes ${first.pendingInputCount} calls first.`;
      await confirmAction('Play the conversation up to this prompt?', detail, 'Try Once');
    }
    return services.models.runCalls(signal, (complete) =>
      this.sendRequests(selection, column, complete),
    );
  }

  /** Plays any earlier turns first. If one of them is not valid, its reply is the result. */
  private async sendRequests(
    selection: Selection,
    column: string,
    complete: Complete,
  ): Promise<TriedReply | null> {
    const { uri } = this.document;
    const { client } = this.context;
    for (const inputs: string[] = []; ;) {
      const next = await client.call(uri, 'getRequest', selection, column, inputs);
      if (!next?.model) return null;
      const { model, request, pendingInputCount } = next;
      const completion = await complete(model, request);
      const reply = completion.replies[0]!;
      const asked =
        pendingInputCount === 0 &&
        (await client.call(uri, 'getJudgeRequest', selection, column, reply));
      const judge = asked
        ? { ...asked, completion: await complete(asked.model, asked.request) }
        : undefined;
      const tried = await client.call(uri, 'parseReply', model, completion, request.format, judge);
      if (pendingInputCount === 0 || tried.outcome !== 'valid') return tried;
      inputs.push(reply.text);
    }
  }

  private handleCheck(): void {
    this.refresh();
    clearTimeout(this.estimateTimer);
    this.estimateTimer = setTimeout(this.estimate, ESTIMATE_DEBOUNCE_MS);
  }

  private async postPreview(): Promise<void> {
    const { uri } = this.document;
    const check = this.context.checker.getLatestCheck(this.document);
    if (!check) return;
    const { preview, failure } = await this.context.client.call(uri, 'getPreview', this.selection);
    const problems = [...check.diagnostics, ...failure].filter(({ path }) => path === uri.fsPath);
    // While the file is broken, the controls and the prompts stay as they were.
    this.update({
      problems,
      ...(preview && { preview }),
      ...(check.setup && { setup: check.setup }),
    });
  }

  private async postEstimate(): Promise<void> {
    const { client, estimator } = this.context;
    const study = await client.call(this.document.uri, 'getStudy');
    const { prices, separateCalls, maxCost } = readSettings(this.document.uri.fsPath);
    const options = { access: { prices }, separateCalls, maxCost };
    if (!study) return;
    this.update({ estimate: await estimator.calls.estimate(study, options) });
    this.update({
      planning: await estimator.calls.describePlanning(study, this.postedResult?.report),
    });
  }

  /** Progress comes ten times a second, and a report is large, so that is sent only when new. */
  private postStatus(): void {
    const { result, progress } = this.context.services.statuses.getStatus(this.document.uri);
    this.update({ progress, ...(result !== this.postedResult && { result }) });
    // Planning uses the last run's SD.
    if (result !== this.postedResult && !progress) this.handleCheck();
    this.postedResult = result;
  }

  private update(state: Partial<PreviewState>): void {
    this.target.post({ type: 'state', state });
  }
}
