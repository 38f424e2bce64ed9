import '@vscode-elements/elements/dist/vscode-button/index.js';
import '@vscode-elements/elements/dist/vscode-progress-bar/index.js';
import '@vscode/codicons/dist/codicon.css';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useReducer, useRef } from 'preact/hooks';
import { getCommonPrefixLength } from '../../../language/positions.ts';
import type { Preview } from '../../../language/preview/preview.ts';
import type { Diagnostic } from '../../../language/types.ts';
import './controls.css';
import { Navigation } from './navigation.tsx';
import './preview.css';
import { PromptColumn } from './prompt-column.tsx';
import { RunSection } from './run-section.tsx';
import { SetupBar } from './setup-bar.tsx';
import type { PaneProps, PreviewStore } from './store.ts';
import { Icon, useMediaQuery } from './widgets.tsx';

export function PreviewPane({ store }: PaneProps): JSX.Element {
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  store.onChange = redraw;
  const { preview, problems, estimate, planning, trusted } = store.state;
  const { hasErrors } = store;
  const isCompact = useMediaQuery('(max-width: 720px), (max-height: 720px)');
  const scroller = useFollowChanges(preview);
  return (
    <div class="preview">
      <SetupBar store={store} />
      {preview && <Navigation preview={preview} store={store} />}
      <main
        ref={scroller}
        class={hasErrors ? 'columns outdated' : 'columns'}
        tabIndex={0}
        aria-label="Preview"
      >
        {preview?.columns.map((column) => (
          <PromptColumn column={column} store={store} />
        ))}
      </main>
      <div class="problems" role="status">
        {hasErrors && (
          <p class="label">
            {preview
              ? 'Showing the last preview without errors.'
              : 'The preview appears once this is fixed.'}
          </p>
        )}
        {problems.map((problem) => (
          <Problem problem={problem} store={store} />
        ))}
      </div>
      <footer class="estimate label">
        <details open={!isCompact}>
          <summary>
            {planning.length > 0 && <Icon name="chevron-right" />}
            <span>{estimate}</span>
          </summary>
          <ul class="planning" aria-label="Planning">
            {planning.map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </details>
        {!trusted && (
          <button class="link" onClick={() => store.post({ type: 'command', command: 'trust' })}>
            Trust this workspace to run
          </button>
        )}
      </footer>
      <RunSection store={store} isCompact={isCompact} />
    </div>
  );
}

function Problem({ problem, store }: { problem: Diagnostic; store: PreviewStore }): JSX.Element {
  const { severity, message, path, range, cause = { path, range } } = problem;
  return (
    <button class="problem" onClick={() => store.post({ type: 'show', location: cause })}>
      <Icon name={severity} />
      <span>
        {message} <span class="label">[Ln {range.start.line + 1}]</span>
      </span>
    </button>
  );
}

/** Scrolls the returned ref's element to the first changed character, if that is out of view. */
function useFollowChanges(preview: Preview | null): RefObject<HTMLElement | null> {
  const scroller = useRef<HTMLElement>(null);
  const earlier = useRef<string[]>([]);
  useLayoutEffect(() => {
    const box = scroller.current!;
    const messages = [...box.querySelectorAll('[data-role] pre')];
    const before = earlier.current;
    const now = (earlier.current = messages.map(({ textContent }) => textContent));
    const changed = before.findIndex((text, index) => index < now.length && text !== now[index]);
    if (changed < 0) return;
    const rect = getCharacterRect(
      messages[changed]!,
      getCommonPrefixLength(before[changed]!, now[changed]!),
    );
    const { top, bottom, height } = box.getBoundingClientRect();
    if (rect.top < top || rect.bottom > bottom) box.scrollTop += rect.top - top - height / 2;
  }, [preview]);
  return scroller;
}

/** Of the character at `offset`, or of the last one. */
function getCharacterRect(element: Element, offset: number): DOMRect {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let left = offset; left >= 0 && texts.nextNode();) {
    const text = texts.currentNode as Text;
    if (text.length === 0) continue;
    range.setStart(text, Math.min(left, text.length - 1));
    range.setEnd(text, range.startOffset + 1);
    left -= text.length;
  }
  return range.getBoundingClientRect();
}
