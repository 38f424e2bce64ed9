import type { VNode } from 'preact';

/** A name whose `gloss` shows on hover and on keyboard focus, with or without scripts. */
export function Term({ label, gloss }: { label: string; gloss?: string }): VNode {
  if (!gloss) return <>{label}</>;
  return (
    <span class="term" tabIndex={0} role="term" data-gloss={gloss} aria-description={gloss}>
      {label}
    </span>
  );
}
