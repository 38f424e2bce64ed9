/** A page's side of its channel to the extension. The other side is `src/extension/page.ts`. */
export interface Host<FromPage, State> {
  post(message: FromPage): void;
  /** What `setState` kept, also across a reload of the window. */
  getState(): State | undefined;
  setState(state: State): void;
}

declare function acquireVsCodeApi<State>(): {
  postMessage(message: unknown): void;
  getState(): State | undefined;
  setState(state: State): void;
};

/** The content policy lets a `<style>` element through only with this nonce. */
export const styleNonce = document.querySelector<HTMLScriptElement>('script[nonce]')!.nonce;

/** Call once. Tells the extension that the page now listens. */
export function connectToHost<ToPage, FromPage, State = never>(
  onMessage: (message: ToPage) => void,
): Host<FromPage, State> {
  const api = acquireVsCodeApi<State>();
  window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => onMessage(data));
  api.postMessage({ type: 'ready' });
  return {
    post: (message) => api.postMessage(message),
    getState: () => api.getState(),
    setState: (state) => api.setState(state),
  };
}
