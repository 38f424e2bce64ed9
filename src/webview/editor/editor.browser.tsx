import '@vscode-elements/elements/dist/vscode-split-layout/index.js';
import { render, type JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { connectToHost } from '../host.ts';
import { PreviewPane } from './preview/preview-pane.tsx';
import { PreviewStore } from './preview/store.ts';
import { useMediaQuery } from './preview/widgets.tsx';
import type { FromPage, FromSource, PageState, ToPage } from './protocol.ts';
import { SourcePane } from './source/source-pane.ts';

/** Of the page's height, when the preview is under the source. */
const MIN_MESSAGES_SHARE = 0.51;
const SOURCE_SHARE = 0.42;
const MIN_SOURCE_PIXELS = 80;

let source: SourcePane | undefined;

const host = connectToHost<ToPage, FromPage, PageState>((received) => {
  if (received.type !== 'source') return store.receive(received);
  const { message } = received;
  if (message.type !== 'open') return source?.receive(message);
  const post = (message: FromSource): void => host.post({ type: 'source', message });
  source = new SourcePane(message.text, message.readOnly, post);
  render(<Editor source={source} />, document.getElementById('root')!);
});
const store = new PreviewStore(host);

/** Shrinks the source to leave the messages their share, until the user drags the handle. Returns its cleanup. */
function fitSourceToMessages(sourceBox: HTMLElement): () => void {
  const layout = sourceBox.closest('vscode-split-layout')!;
  const flexible = [sourceBox, ...layout.querySelectorAll('.columns, .problems')];
  const observer = new ResizeObserver(() => {
    const available = flexible.reduce((sum, { clientHeight }) => sum + clientHeight, 0);
    const spare = available - MIN_MESSAGES_SHARE * innerHeight;
    const height = Math.max(MIN_SOURCE_PIXELS, Math.min(spare, SOURCE_SHARE * innerHeight));
    if (Math.abs(height - sourceBox.clientHeight) > 2) layout.handlePosition = `${height}px`;
  });
  for (const element of flexible) observer.observe(element);
  const stopFitting = (): void => observer.disconnect();
  // The handle is in the shadow tree, so its events have the layout as their target.
  layout.onmousedown = ({ target }): void => void (target === layout && stopFitting());
  return () => {
    stopFitting();
    layout.resetHandlePosition();
  };
}

function Editor({ source: { view } }: { source: SourcePane }): JSX.Element {
  const sourceBox = useRef<HTMLDivElement>(null);
  const isNarrow = useMediaQuery('(max-width: 720px)');
  useLayoutEffect(
    () => (isNarrow ? fitSourceToMessages(sourceBox.current!) : undefined),
    [isNarrow],
  );
  useLayoutEffect(() => {
    sourceBox.current!.append(view.dom);
    // VS Code gives the focus to the page, which must hand it on.
    const focusSource = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) view.focus();
    };
    window.addEventListener('focus', focusSource);
    requestAnimationFrame(focusSource);
  }, []);
  return (
    <vscode-split-layout
      split={isNarrow ? 'horizontal' : 'vertical'}
      initialHandlePosition={`${SOURCE_SHARE * 100}%`}
      minStart={`${MIN_SOURCE_PIXELS}px`}
      minEnd="160px"
      resetOnDblClick
    >
      <div slot="start" class="source" ref={sourceBox} />
      <div slot="end" class="beside">
        <PreviewPane store={store} />
      </div>
    </vscode-split-layout>
  );
}
