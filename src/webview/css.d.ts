// esbuild gathers a page's styles from its imports.
declare module '*.css';
