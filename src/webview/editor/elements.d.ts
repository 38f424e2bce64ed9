import type { HTMLAttributes } from 'preact';

type Props<Tag extends keyof HTMLElementTagNameMap> = HTMLAttributes<HTMLElementTagNameMap[Tag]> &
  Partial<Omit<HTMLElementTagNameMap[Tag], keyof HTMLElement>>;

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': Props<'vscode-button'>;
      'vscode-progress-bar': Props<'vscode-progress-bar'>;
      'vscode-split-layout': Props<'vscode-split-layout'>;
    }
  }
}
