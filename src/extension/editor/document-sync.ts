import { ChangeSet, type Text } from '@codemirror/state';
import { toSpan, toTextRange, toLines, type TextEdit } from '../../language/positions.ts';
import { ChangeExchange, type Update } from '../../webview/editor/change-exchange.ts';
import type { Direction } from '../../webview/editor/protocol.ts';

/** What DocumentSync needs of a TextDocument. */
export interface SyncedDocument {
  text: string;
  /** Resolves to false, changing nothing, if the document has changed or cannot be edited. */
  apply(edits: TextEdit[]): Promise<boolean>;
  step(direction: Direction): Promise<void>;
}

export interface DocumentChange {
  /** Each applies to the text that the one before it left. */
  edits: TextEdit[];
  reason?: Direction;
}

interface PaneEdit {
  changes: ChangeSet;
  continues: boolean;
}

type Action = () => Promise<void>;

/**
 * Keeps one source pane and the document equal. The pane's edits, undos and saves reach the
 * document in the order made, and the document's other changes are rebased over them.
 */
export class DocumentSync {
  private readonly exchange = new ChangeExchange(true);
  private readonly groups = new UndoGroups();
  private readonly queue: (PaneEdit | Action)[] = [];
  private lines: Text;
  private isProcessing = false;
  /** Changes reported while an edit is pending. Its result determines whether the first is its own. */
  private deferredChanges: DocumentChange[] | undefined;
  private readonly document: SyncedDocument;
  private readonly postToPane: (update: Update, reason?: Direction) => void;

  constructor(document: SyncedDocument, postToPane: (update: Update, reason?: Direction) => void) {
    this.document = document;
    this.postToPane = postToPane;
    this.lines = toLines(document.text);
  }

  /** With `continues`, the edit is undone together with the one before. */
  handlePaneChange(update: Update, continues: boolean): void {
    const changes = this.exchange.receive(update);
    const last = this.queue.at(-1);
    if (continues && typeof last === 'object') last.changes = last.changes.compose(changes);
    else this.enqueue({ changes, continues });
  }

  handleDocumentChange(change: DocumentChange): void {
    if (this.deferredChanges) return void this.deferredChanges.push(change);
    const changes = this.applyDocumentChange(change);
    if (change.reason) this.groups.recordStep(change.reason);
    else this.groups.clear();
    this.sendToPane(changes, change.reason);
  }

  /** Runs `action` once the document has every edit so far, and holds later edits until it ends. */
  runInOrder(action: Action = () => Promise.resolve()): Promise<void> {
    return new Promise((resolve, reject) => this.enqueue(() => action().then(resolve, reject)));
  }

  step(direction: Direction): Promise<void> {
    return this.runInOrder(async () => {
      for (let remaining = this.groups.getGroupSize(direction); remaining > 0; remaining--) {
        await this.document.step(direction);
      }
    });
  }

  private enqueue(entry: PaneEdit | Action): void {
    this.queue.push(entry);
    if (!this.isProcessing) void this.processQueue();
  }

  private async processQueue(): Promise<void> {
    this.isProcessing = true;
    for (let entry = this.queue.shift(); entry; entry = this.queue.shift()) {
      await (typeof entry === 'function' ? entry() : this.apply(entry));
    }
    this.isProcessing = false;
  }

  private async apply(edit: PaneEdit): Promise<void> {
    const after = edit.changes.apply(this.lines);
    // The document reports nothing for an edit that changes nothing.
    if (after.eq(this.lines)) return;
    const deferredChanges: DocumentChange[] = (this.deferredChanges = []);
    const applied = await this.document
      .apply(toTextEdits(edit.changes, this.lines))
      .catch(() => false);
    this.deferredChanges = undefined;
    if (applied) {
      // The first report is of this very edit.
      deferredChanges.shift();
      this.lines = after;
      this.groups.recordEdit(edit.continues);
    } else if (deferredChanges.length > 0) {
      this.queue.unshift(edit);
    } else {
      // Nothing came between, so the document is read-only.
      this.sendToPane(edit.changes.invert(this.lines));
    }
    for (const change of deferredChanges) this.handleDocumentChange(change);
  }

  private applyDocumentChange({ edits }: DocumentChange): ChangeSet {
    let all = ChangeSet.empty(this.lines.length);
    for (const { range, text } of edits) {
      const one = ChangeSet.of({ ...toSpan(this.lines, range), insert: text }, this.lines.length);
      this.lines = one.apply(this.lines);
      all = all.compose(one);
    }
    return all;
  }

  private sendToPane(changes: ChangeSet, reason?: Direction): void {
    for (const entry of this.queue) {
      if (typeof entry === 'function') continue;
      const rebased = entry.changes.map(changes);
      changes = changes.map(entry.changes, true);
      entry.changes = rebased;
    }
    this.postToPane(this.exchange.send(changes), reason);
  }
}

function toTextEdits(changes: ChangeSet, lines: Text): TextEdit[] {
  const edits: TextEdit[] = [];
  changes.iterChanges((start, end, _from, _to, inserted) => {
    edits.push({ range: toTextRange(lines, { start, end }), text: inserted.toString() });
  });
  return edits;
}

/**
 * VS Code makes an undo step of every edit that an extension applies, so a typed word would come
 * off one letter at a time. This follows VS Code's stack and knows which steps belong together.
 */
class UndoGroups {
  /** For each step, whether it continues the one before. */
  private steps: Record<Direction, boolean[]> = { undo: [], redo: [] };

  recordEdit(continues: boolean): void {
    this.steps.undo.push(continues && this.steps.undo.length > 0);
    this.steps.redo = [];
  }

  /** After an edit from elsewhere, there is no telling how the stack looks. */
  clear(): void {
    this.steps = { undo: [], redo: [] };
  }

  recordStep(direction: Direction): void {
    const continues = this.steps[direction].pop() ?? false;
    this.steps[direction === 'undo' ? 'redo' : 'undo'].push(continues);
  }

  /** How many steps make up the next group. */
  getGroupSize(direction: Direction): number {
    const steps = this.steps[direction];
    const rest = direction === 'undo' ? steps : steps.slice(0, -1);
    return rest.length - rest.lastIndexOf(false);
  }
}
