import { setDiagnostics } from '@codemirror/lint';
import { EditorState, Transaction, type ChangeSet, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { toOffset, toPosition, toLines, toSpan } from '../../../language/positions.ts';
import { ChangeExchange } from '../change-exchange.ts';
import type { Answers, Direction, FromSource, ToSource } from '../protocol.ts';
import { createAssistanceExtensions, toLintMark, type Ask } from './assistance.ts';
import { basicExtensions } from './basics.ts';
import { highlighting } from './highlighting.ts';
import './source.css';

/** The source, in CodeMirror. It holds no state of its own: see DocumentSync for the other end. */
export class SourcePane {
  readonly view: EditorView;
  private readonly exchange = new ChangeExchange(false);
  private readonly pendingRequests = new Map<number, (answer: Answers[keyof Answers]) => void>();
  private requestCount = 0;
  /** The kind of the last keystroke, while the next one may join its undo group. */
  private typing: string | undefined;
  /** An offset to reveal when the focus leaves, as it does at a click in the Problems view. */
  private deferredOffset: number | undefined;
  private hasBeenUsed = false;
  private isRevealRequested = false;
  private readonly post: (message: FromSource) => void;

  constructor(text: string, readOnly: boolean, post: (message: FromSource) => void) {
    this.post = post;
    this.view = new EditorView({
      doc: text,
      extensions: [
        this.createDocumentCommands(),
        basicExtensions,
        highlighting,
        createAssistanceExtensions(this.ask),
        EditorState.readOnly.of(readOnly),
      ],
      dispatchTransactions: (transactions, view) => {
        for (const transaction of transactions) this.send(transaction);
        view.update(transactions);
      },
    });
    for (const type of ['mousedown', 'keydown']) {
      this.view.dom.addEventListener(type, () => {
        this.hasBeenUsed = true;
        this.deferredOffset = undefined;
        if (this.isRevealRequested) this.post({ type: 'focus' });
        this.isRevealRequested = false;
      });
    }
    window.addEventListener('blur', () => {
      if (this.deferredOffset !== undefined) this.moveCursor(this.deferredOffset);
    });
    // VS Code would otherwise run its own command for a key that was handled here.
    this.view.dom.addEventListener('keydown', (event) => {
      if (event.defaultPrevented) event.stopPropagation();
      // A shortcut, such as Save, ends the undo group.
      if (event.ctrlKey || event.metaKey) this.typing = undefined;
    });
  }

  receive(message: Exclude<ToSource, { type: 'open' }>): void {
    const { view } = this;
    const { doc } = view.state;
    switch (message.type) {
      case 'edit':
        return this.applyRemoteChanges(this.exchange.receive(message.update), message.reason);
      case 'diagnostics': {
        // Their ranges are stale if the text has changed. Another check is pending then.
        if (
          message.diagnostics.length + message.causes.length > 0 &&
          !toLines(message.text).eq(doc)
        )
          return;
        const marks = message.diagnostics.map((diagnostic) => toLintMark(diagnostic, doc));
        const causes = message.causes.map((cause, index) => ({
          ...toSpan(doc, cause.range),
          severity: 'info' as const,
          message: cause.message,
          actions: [
            { name: cause.fixTitle, apply: () => this.post({ type: 'tryWithout', index }) },
          ],
        }));
        return view.dispatch(setDiagnostics(view.state, [...marks, ...causes]));
      }
      case 'answer':
        this.pendingRequests.get(message.id)?.(message.answer);
        return void this.pendingRequests.delete(message.id);
      case 'reveal': {
        const offset = toOffset(doc, message.position);
        if (!message.preserveFocus) view.focus();
        else this.isRevealRequested = true;
        // The pointer may only be resting on a problem while the user types.
        if (message.preserveFocus && view.hasFocus && this.hasBeenUsed)
          this.deferredOffset = offset;
        else this.moveCursor(offset);
      }
    }
  }

  private moveCursor(offset: number): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.deferredOffset = undefined;
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
    });
  }

  private send(transaction: Transaction): void {
    if (transaction.docChanged && !transaction.annotation(Transaction.remote)) {
      const kind = ['input.type', 'delete.backward', 'delete.forward'].find((event) =>
        transaction.isUserEvent(event),
      );
      const continues =
        kind !== undefined && kind === this.typing && !isWordStart(transaction.changes);
      this.typing = kind;
      this.post({ type: 'edit', update: this.exchange.send(transaction.changes), continues });
    } else if (transaction.docChanged || transaction.selection) {
      this.typing = undefined;
    }
  }

  private applyRemoteChanges(changes: ChangeSet, reason?: Direction): void {
    let end = 0;
    changes.iterChangedRanges((_from, _to, _newFrom, newTo) => (end = newTo));
    const shouldReveal = reason !== undefined && this.view.hasFocus;
    this.view.dispatch({
      changes,
      annotations: Transaction.remote.of(true),
      ...(shouldReveal && { selection: { anchor: end }, scrollIntoView: true }),
    });
  }

  private readonly ask: Ask = (question, position) =>
    new Promise((resolve) => {
      const id = this.requestCount++;
      this.pendingRequests.set(id, resolve as (answer: Answers[keyof Answers]) => void);
      this.post({ type: 'ask', id, question, position });
    });

  /** Undo uses the same channel as the edits, so that it is ordered after them. */
  private createDocumentCommands(): Extension {
    const step = (direction: Direction) => (): boolean => {
      this.typing = undefined;
      this.post({ type: 'step', direction });
      return true;
    };
    const define = (offset: number): boolean => {
      this.post({ type: 'define', position: toPosition(this.view.state.doc, offset) });
      return true;
    };
    return [
      keymap.of([
        { key: 'Mod-z', run: step('undo'), shift: step('redo') },
        { key: 'Mod-y', run: step('redo') },
        { key: 'F12', run: ({ state }) => define(state.selection.main.head) },
      ]),
      EditorView.domEventHandlers({
        click: (event, view) =>
          (event.ctrlKey || event.metaKey) && define(view.posAtCoords(event, false)),
      }),
    ];
  }
}

function isWordStart(changes: ChangeSet): boolean {
  let starts = false;
  changes.iterChanges((_from, _to, _newFrom, _newTo, inserted) => {
    starts ||= /^\s/.test(inserted.sliceString(0, 1));
  });
  return starts;
}
