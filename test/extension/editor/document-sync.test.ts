import { ChangeSet } from '@codemirror/state';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DocumentSync } from '../../../src/extension/editor/document-sync.ts';
import { toTextRange, toLines } from '../../../src/language/positions.ts';
import { ChangeExchange } from '../../../src/webview/editor/change-exchange.ts';

/**
 * A pane, the extension host and a workbench that keeps the text as a plain string, joined by
 * ordered channels that deliver only when told. Like VS Code, the workbench refuses an edit made
 * for an older version.
 */
function createHarness(initial, { eol = '\n', panes = 1, readOnly = false } = {}) {
  const channels = [];
  const channel = () => channels[channels.push([]) - 1];
  const [toWorkbench, toHost] = [channel(), channel()];
  const workbench = { text: initial.replaceAll('\n', eol), version: 0, undo: [], redo: [] };
  let hostVersion = 0;

  const offset = ({ line, character }) =>
    workbench.text
      .split(eol, line)
      .reduce((sum, text) => sum + text.length + eol.length, character);
  function change(edits, reason?) {
    const before = workbench.text;
    const lastFirst = edits.toReversed();
    for (const { range, text } of lastFirst) {
      const [head, tail] = [offset(range.start), offset(range.end)];
      workbench.text =
        workbench.text.slice(0, head) + text.replaceAll('\n', eol) + workbench.text.slice(tail);
    }
    workbench[reason === 'undo' ? 'redo' : 'undo'].push(before);
    if (!reason) workbench.redo = [];
    const version = ++workbench.version;
    toHost.push(() => {
      hostVersion = version;
      for (const { sync } of ends) sync.handleDocumentChange({ edits: lastFirst, reason });
    });
  }
  const replace = (start, end, text, reason?) =>
    change([{ range: toTextRange(toLines(workbench.text), { start, end }), text }], reason);
  const ask = (work) =>
    new Promise((resolve) =>
      toWorkbench.push(() => {
        const result = work();
        toHost.push(() => resolve(result));
      }),
    );
  const document = {
    text: workbench.text,
    apply(edits) {
      const version = hostVersion;
      return ask(() => {
        if (readOnly || version !== workbench.version) return false;
        change(edits);
        return true;
      });
    },
    step: (direction) =>
      ask(() => {
        const text = workbench[direction].pop();
        if (text !== undefined) replace(0, Infinity, text.replaceAll(eol, '\n'), direction);
      }),
  };

  const ends = Array.from({ length: panes }, () => {
    const [up, down] = [channel(), channel()];
    const exchange = new ChangeExchange(false);
    const pane = {
      lines: toLines(initial),
      sync: new DocumentSync(document, (update) =>
        down.push(() => (pane.lines = exchange.receive(update).apply(pane.lines))),
      ),
      type(spec, continues = false) {
        const changes = ChangeSet.of(spec, pane.lines.length);
        pane.lines = changes.apply(pane.lines);
        const update = JSON.parse(JSON.stringify(exchange.send(changes)));
        up.push(() => pane.sync.handlePaneChange(update, continues));
      },
      send: (action) => up.push(action),
    };
    return pane;
  });

  async function deliver(index) {
    channels[index % channels.length].shift()?.();
    for (let tick = 0; tick < 10; tick++) await Promise.resolve();
  }
  async function settle() {
    for (let index = 0; channels.some((waiting) => waiting.length); index++) await deliver(index);
  }
  return { workbench, panes: ends, replace, deliver, settle };
}

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom('pane', 'pane', 'outside', 'undo', 'redo', ...Array(8).fill('deliver')),
    actorIndex: fc.nat(11),
    index: fc.nat(1000),
    remove: fc.nat(4),
    text: fc.constantFrom('', 'a', 'bc', '\n', 'd\ne'),
    continues: fc.boolean(),
  }),
  { maxLength: 120, size: 'max' },
);
const lineEnds = fc.constantFrom('\n', '\r\n');

describe('random edits from two panes and from outside, with delays', () => {
  it('leave every copy equal', async () => {
    const property = fc.asyncProperty(steps, lineEnds, async (script, eol) => {
      const { workbench, panes, replace, deliver, settle } = createHarness('one\ntwo\n', {
        eol,
        panes: 2,
      });
      for (const { kind, actorIndex, index, remove, text, continues } of script) {
        const pane = panes[actorIndex % 2];
        const from = index % (pane.lines.length + 1);
        const to = Math.min(from + remove, pane.lines.length);
        if (kind === 'pane') pane.type({ from, to, insert: text }, continues);
        else if (kind === 'outside') replace(from, to, text);
        else if (kind === 'deliver') await deliver(actorIndex);
        else pane.send(() => pane.sync.step(kind));
      }
      await settle();
      for (const pane of panes) expect(pane.lines.toJSON().join(eol)).toBe(workbench.text);
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });

  it('keep every keystroke exactly once, even inside text that the other side replaces', async () => {
    const property = fc.asyncProperty(steps, lineEnds, async (script, eol) => {
      const { workbench, panes, replace, deliver, settle } = createHarness('.'.repeat(60), {
        eol,
        panes: 2,
      });
      const typed = [];
      for (const { kind, actorIndex, index, remove, continues } of script) {
        const pane = panes[actorIndex % 2];
        if (kind === 'pane') {
          typed.push(String.fromCharCode(0x4e00 + typed.length));
          pane.type({ from: index % (pane.lines.length + 1), insert: typed.at(-1) }, continues);
        } else if (kind === 'outside') {
          const text = toLines(workbench.text).toString();
          const from = index % text.length;
          replace(from, from + text.slice(from, from + remove).match(/^\.*/)[0].length, '.\n');
        } else await deliver(actorIndex);
      }
      await settle();
      expect([...workbench.text.replace(/[.\r\n]/g, '')].sort()).toEqual(typed);
    });
    await fc.assert(property, { seed: 2, numRuns: 400 });
  });
});

describe('a pane', () => {
  function typeWords(pane, text) {
    [...text].forEach((letter, index) =>
      pane.type({ from: pane.lines.length, insert: letter }, index > 0 && letter !== ' '),
    );
  }

  it('has its keystrokes in the document before a save that follows at once', async () => {
    const { workbench, panes, settle } = createHarness('');
    let saved;
    typeWords(panes[0], 'a nurse');
    panes[0].send(() => panes[0].sync.runInOrder(async () => void (saved = workbench.text)));
    typeWords(panes[0], ' later');
    await settle();
    expect([saved, workbench.text]).toEqual(['a nurse', 'a nurse later']);
  });

  it('undoes and redoes a word at a time', async () => {
    const { workbench, panes, settle } = createHarness('');
    typeWords(panes[0], 'a tired nurse');
    const seen = [];
    for (const direction of ['undo', 'undo', 'undo', 'undo', 'redo', 'redo', 'redo', 'redo']) {
      panes[0].send(() => panes[0].sync.step(direction));
      await settle();
      seen.push(workbench.text);
    }
    expect(seen).toEqual([
      'a tired',
      'a',
      '',
      '',
      'a',
      'a tired',
      'a tired nurse',
      'a tired nurse',
    ]);
  });

  it('goes back to the text of a document that cannot be edited', async () => {
    const { panes, settle } = createHarness('fixed', { readOnly: true });
    typeWords(panes[0], ' no way');
    await settle();
    expect(panes[0].lines.toString()).toBe('fixed');
  });
});
