import type { VNode } from 'preact';
import { TONE_SIGNS, type Finding, type Tone } from '../document.ts';
import { toSentence } from '../format.ts';

const TONE_NAMES: Record<Tone, string> = {
  good: 'Good',
  bad: 'Failed',
  warning: 'Warning',
  info: 'Note',
  open: 'Undecided',
};

export function Sign({ tone }: { tone: Tone }): VNode {
  return (
    <span class={`sign ${tone}`} role="img" aria-label={TONE_NAMES[tone]}>
      {TONE_SIGNS[tone]}
    </span>
  );
}

export function Findings({ findings }: { findings: Finding[] }): VNode {
  return (
    <ul class="findings">
      {findings.map(({ tone, label, text }) => (
        <li>
          <Sign tone={tone} />
          <span>
            {label && <strong>{toSentence(label)} </strong>}
            {text}
          </span>
        </li>
      ))}
    </ul>
  );
}

/** Shows the first few, so that a long list does not push the result out of the viewport. */
export function Notes({ notes, shown }: { notes: Finding[]; shown: number }): VNode | null {
  if (notes.length === 0) return null;
  if (notes.length <= shown + 1) return <Findings findings={notes} />;
  return (
    <>
      <Findings findings={notes.slice(0, shown)} />
      <details class="more">
        <summary>{notes.length - shown} more notes</summary>
        <Findings findings={notes.slice(shown)} />
      </details>
    </>
  );
}
