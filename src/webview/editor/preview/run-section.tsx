import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { ReportSummary } from '../../../report/view/report-summary.tsx';
import '../../../report/view/report.css';
import { createReportDocument } from '../../../studies/documents.ts';
import './run-section.css';
import type { PaneProps } from './store.ts';
import { Icon } from './widgets.tsx';

/** The run in progress, or the latest result, which starts folded if `isCompact`. */
export function RunSection({ store, isCompact }: PaneProps & { isCompact: boolean }): JSX.Element {
  const { result, progress } = store.state;
  // The chart is not drawn again for a keystroke.
  const isRunning = !!progress;
  const summary = useMemo(() => {
    if (!result) return null;
    const document = createReportDocument(result.report);
    const action = result.status.state === 'current' && !isRunning && document.nextStep?.action;
    const command = action === 'showReplies' ? 'showResults' : action;
    const onNextStep = command ? () => store.post({ type: 'command', command }) : null;
    return <ReportSummary document={document} onNextStep={onNextStep} />;
  }, [result, isRunning, store]);
  const isFinal = result?.status.state === 'current' || result?.status.state === 'stale';
  return (
    <>
      {progress && (
        <div class="progress">
          <vscode-progress-bar aria-label="Run" value={progress.fraction * 100} />
          <p class="label">{progress.message}</p>
        </div>
      )}
      {result && (
        <details class="result" open={!isCompact}>
          <summary>
            <Icon name="chevron-right" />
            <h2>{isFinal ? 'Latest result' : 'Result so far'}</h2>{' '}
            <time class="label">
              {new Date(result.started).toLocaleString(undefined, {
                dateStyle: 'medium',
                timeStyle: 'short',
              })}
            </time>
            {result.status.label && !progress && (
              <span
                class="run-status"
                data-state={result.status.state}
                title={result.status.notice!}
              >
                <Icon name={result.status.state === 'current' ? 'info' : 'warning'} />{' '}
                {result.status.label}
              </span>
            )}{' '}
            <span class="headline">{result.headline}</span>
          </summary>
          <div class="result-body">
            {summary}
            <p class="result-actions">
              <button
                class="link"
                onClick={() => store.post({ type: 'command', command: 'showResults' })}
              >
                Show full results
              </button>
            </p>
          </div>
        </details>
      )}
    </>
  );
}
