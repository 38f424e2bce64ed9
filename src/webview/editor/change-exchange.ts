import { ChangeSet } from '@codemirror/state';

export interface Update {
  /** A ChangeSet as JSON. */
  changes: unknown;
  /** How many of the other end's updates the sender had seen. */
  seen: number;
}

/**
 * One end of a channel between two copies of a text that both change at once. Neither end waits for
 * the other, so a keystroke has left the pane before anything can save or close it. Changes that
 * cross on the way are rebased over each other, as in the Jupiter system (Nichols and others, 1995).
 */
export class ChangeExchange {
  private unseen: ChangeSet[] = [];
  private confirmed = 0;
  private received = 0;
  private readonly hasPriority: boolean;

  /** Where both ends insert at one offset, the text of the end with `hasPriority` comes first. */
  constructor(hasPriority: boolean) {
    this.hasPriority = hasPriority;
  }

  send(changes: ChangeSet): Update {
    this.unseen.push(changes);
    return { changes: changes.toJSON(), seen: this.received };
  }

  /** The other end's changes, made to fit this end's text. */
  receive(update: Update): ChangeSet {
    let incoming = ChangeSet.fromJSON(update.changes);
    this.unseen = this.unseen.slice(update.seen - this.confirmed).map((own) => {
      const rebased = own.map(incoming, this.hasPriority);
      incoming = incoming.map(own, !this.hasPriority);
      return rebased;
    });
    this.confirmed = update.seen;
    this.received++;
    return incoming;
  }
}
