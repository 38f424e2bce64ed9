import type { VNode } from 'preact';
import type { ReportDocument } from '../document.ts';
import { toSentence } from '../format.ts';
import { formatCommand } from '../next-step.ts';
import { Sign } from './findings.tsx';
import { Term } from './term.tsx';

export interface VerdictProps {
  document: ReportDocument;
  /** Takes the next step. Null hides the step, and undefined shows its command. */
  onNextStep?: (() => void) | null;
}

/** The verdict, then the next step, then the statistics. */
export function VerdictView({ document, onNextStep }: VerdictProps): VNode {
  const { verdict, nextStep, statistics = [], file } = document;
  const { tone, label, text } = verdict;
  return (
    <>
      <div class={`verdict ${tone}`}>
        <Sign tone={tone} />
        <div>
          <p>
            {label && <strong>{toSentence(label)} </strong>}
            {text}
          </p>
          {nextStep && onNextStep !== null && (
            <p class="next-step">
              {onNextStep ? (
                <button class="button primary" onClick={() => onNextStep()}>
                  {nextStep.label}
                </button>
              ) : (
                <b>Next:</b>
              )}{' '}
              {nextStep.text} {!onNextStep && <code>{formatCommand(nextStep, { file })}</code>}
            </p>
          )}
        </div>
      </div>
      {statistics.length > 0 && (
        <ul class="statistics">
          {statistics.map(({ label, value, gloss }) => (
            <li>
              <Term label={label} gloss={gloss} /> {value}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
