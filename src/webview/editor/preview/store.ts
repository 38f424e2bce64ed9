import type { Column, Selection, TriedReply } from '../../../language/preview/preview.ts';
import type { Host } from '../../host.ts';
import type { FromPreview, PageState, PreviewState, ToPreview } from '../protocol.ts';
import { registerShortcuts } from '../shortcuts.ts';

export interface Attempt {
  /** The prompt that was sent, as `promptKey` gives it. */
  prompt: string;
  /** Absent while it is awaited. */
  reply?: TriedReply;
}

export interface PaneProps {
  store: PreviewStore;
}

export function getPromptKey({ messages }: Column): string {
  return JSON.stringify(messages.map(({ role, content }) => [role, content]));
}

/** The preview's state, and its message channel to the extension. */
export class PreviewStore {
  state: PreviewState = {
    setup: null,
    problems: [],
    preview: null,
    estimate: null,
    planning: [],
    result: null,
    progress: null,
    trusted: true,
  };
  /** By the column's title. */
  readonly attempts = new Map<string, Attempt>();
  onChange = (): void => {};
  private readonly host: Host<FromPreview, PageState>;

  constructor(host: Host<FromPreview, PageState>) {
    this.host = host;
    registerShortcuts((message) => this.post(message));
  }

  get hasErrors(): boolean {
    return this.state.problems.some(({ severity }) => severity === 'error');
  }

  post(message: FromPreview): void {
    this.host.post(message);
  }

  receive(message: ToPreview): void {
    if (message.type === 'file') {
      this.saveState({ uri: message.uri });
      // A new PreviewSession needs the selection from before the reload.
      return this.select({});
    }
    if (message.type === 'state') this.state = { ...this.state, ...message.state };
    else if (message.reply)
      Object.assign(this.attempts.get(message.column) ?? {}, { reply: message.reply });
    else this.attempts.delete(message.column);
    this.onChange();
  }

  /** Changes part of what is shown, and keeps the rest. */
  select(change: Partial<Selection>): void {
    const earlier = this.host.getState()?.selection;
    const chosen = { ...earlier?.chosen, ...change.chosen };
    const selection = { part: 0, trial: 0, ...earlier, ...change, chosen };
    this.saveState({ selection });
    this.post({ type: 'select', selection });
  }

  try(column: Column): void {
    this.attempts.set(column.title, { prompt: getPromptKey(column) });
    this.post({ type: 'try', column: column.title });
    this.onChange();
  }

  /** Stops a call that is in progress, or removes its reply. */
  dismiss(column: string): void {
    this.attempts.delete(column);
    this.post({ type: 'stopTrying', column });
    this.onChange();
  }

  private saveState(state: PageState): void {
    this.host.setState({ ...this.host.getState(), ...state });
  }
}
