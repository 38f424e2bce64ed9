import type { VNode } from 'preact';
import { Drawing } from './drawing.tsx';
import { Notes } from './findings.tsx';
import { Status } from './document-view.tsx';
import { VerdictView, type VerdictProps } from './verdict-view.tsx';

/** The verdict, one chart and any warnings, for a small pane. */
export function ReportSummary({ document, onNextStep }: VerdictProps): VNode {
  return (
    <div class="report report-summary">
      <Status document={document} />
      <VerdictView document={document} onNextStep={onNextStep} />
      {document.chart && <Drawing chart={document.chart} />}
      <Notes notes={document.notes.filter(({ tone }) => tone !== 'info')} shown={1} />
    </div>
  );
}
