/** Undo, redo and save outside the source pane. VS Code would apply each to the active editor. */
import type { Direction, FromPreview } from './protocol.ts';

const histories = new WeakMap<HTMLInputElement, Record<Direction, string[]>>();

export function registerShortcuts(post: (message: FromPreview) => void): void {
  let isInChord = false;
  document.addEventListener('beforeinput', ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const undo = [...(histories.get(target)?.undo ?? []), target.value];
    histories.set(target, { undo, redo: [] });
  });
  document.addEventListener('keydown', (event) => {
    // After Ctrl+K, the same keys end a chord that does something else.
    if (isShortcut(event, 's') && !isInChord) post({ type: 'save' });
    if (!event.repeat && event.key.length === 1) isInChord = isShortcut(event, 'k');
    const direction = getDirection(event);
    if (!direction) return;
    event.preventDefault();
    event.stopPropagation();
    const { target } = event;
    if (target instanceof HTMLInputElement && !target.dataset.editsFile)
      stepInput(target, direction);
    else post({ type: 'step', direction });
  });
}

/** The browser's own undo stack is shared with the source pane, so it would reach the file too. */
function stepInput(input: HTMLInputElement, direction: Direction): void {
  const history = histories.get(input);
  const value = history?.[direction].pop();
  if (value === undefined) return;
  history![direction === 'undo' ? 'redo' : 'undo'].push(input.value);
  input.value = value;
  for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
}

function getDirection(event: KeyboardEvent): Direction | undefined {
  if (isShortcut(event, 'z')) return 'undo';
  return isShortcut(event, 'y') || isShortcut(event, 'z', true) ? 'redo' : undefined;
}

function isShortcut(event: KeyboardEvent, key: string, hasShift = false): boolean {
  const modifier = navigator.userAgent.includes('Mac') ? event.metaKey : event.ctrlKey;
  return (
    modifier && !event.altKey && event.shiftKey === hasShift && event.key.toLowerCase() === key
  );
}
