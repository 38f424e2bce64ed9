import { createBirpc } from 'birpc';
import { render, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ReplySource } from '../../report/replies/source.ts';
import type { ReportDocument } from '../../report/document.ts';
import type { ReportHost } from '../../report/view/host.ts';
import { ReportView } from '../../report/view/report-view.tsx';
import '../../report/view/report.css';
import { createReportDocument } from '../../studies/documents.ts';
import type { RunProgress } from '../file-status.ts';
import { connectToHost } from '../host.ts';
import {
  ACTIONS,
  getRunDirectory,
  type Action,
  type FromResults,
  type PanelContent,
  type PanelState,
  type ToResults,
} from './protocol.ts';
import './results.css';

const PRIMARY_ACTIONS: Action[] = ['resume', 'run', 'applyFix'];

let shown: PanelContent | null = null;
let progress: RunProgress | null = null;
let receiveReplies: (call: unknown) => void;

const replies = createBirpc<ReplySource>(
  {},
  {
    post: (call: unknown) => host.post({ type: 'replies', call }),
    on: (listener) => (receiveReplies = listener),
    timeout: -1,
  },
);

const host = connectToHost<ToResults, FromResults, PanelState>((message) => {
  if (message.type === 'replies') return receiveReplies(message.call);
  if (message.type === 'progress') progress = message.progress;
  else {
    shown = message.shown;
    host.setState({ ...shown.subject, isPinned: shown.isPinned });
  }
  render(<Results />, document.getElementById('root')!);
});

function Results(): JSX.Element {
  const report = shown?.report;
  const reportDocument = useMemo(() => report && createReportDocument(report), [report]);
  return (
    <>
      {progress && <Progress {...progress} />}
      {shown?.notice && (
        <p class="panel-notice" role="status">
          {shown.notice}
        </p>
      )}
      {shown && reportDocument && (
        <ReportView
          key={getRunDirectory(shown.subject)}
          document={reportDocument}
          host={createReportHost(shown, reportDocument)}
        />
      )}
    </>
  );
}

function Progress({ fraction, message }: RunProgress): JSX.Element {
  return (
    <div class="panel-progress">
      <progress value={fraction} aria-label="Progress of the run" />
      <span>{message}</span>
      <button onClick={() => host.post({ type: 'action', action: 'cancel' })}>
        {ACTIONS.cancel}
      </button>
    </div>
  );
}

function createReportHost(
  { subject, actions }: PanelContent,
  { nextStep }: ReportDocument,
): ReportHost {
  // The next step's button moves from the header to the verdict. For a stale run, it is Run again.
  const nextAction = actions.find(
    (action) => action === nextStep?.action && (action === 'run' || !actions.includes('run')),
  );
  return {
    replies: 'directory' in subject ? replies : undefined,
    saveFile: (name, text) => host.post({ type: 'saveFile', name, text }),
    onNextStep: nextAction ? () => host.post({ type: 'action', action: nextAction }) : null,
    actions: actions
      .filter((action) => action !== nextAction)
      .map((action, index) => ({
        label: ACTIONS[action],
        primary: index === 0 && PRIMARY_ACTIONS.includes(action),
        run: () => host.post({ type: 'action', action }),
      })),
  };
}
