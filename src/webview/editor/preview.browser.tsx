import { render } from 'preact';
import { connectToHost } from '../host.ts';
import { PreviewPane } from './preview/preview-pane.tsx';
import { PreviewStore } from './preview/store.ts';
import type { FromPreview, PageState, ToPreview } from './protocol.ts';

const store: PreviewStore = new PreviewStore(
  connectToHost<ToPreview, FromPreview, PageState>((message) => store.receive(message)),
);
render(<PreviewPane store={store} />, document.getElementById('root')!);
