import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { getChartFileName } from '../charts/draw.ts';
import type { ReportDocument } from '../document.ts';
import type { ReplyFilter } from '../replies/source.ts';
import { DocumentView } from './document-view.tsx';
import { Drawing, renderSvgFile } from './drawing.tsx';
import { InteractionContext, type Interaction, type ReportHost } from './host.ts';
import { RepliesDialog } from './replies/replies-dialog.tsx';

/** Render it again with each new report of a run: open parts, focus and scroll all stay. */
export function ReportView({
  document,
  host,
}: {
  document: ReportDocument;
  host: ReportHost;
}): VNode {
  const root = useRef<HTMLElement>(null);
  const [dialogFilter, setDialogFilter] = useState<ReplyFilter | null>(null);
  const { replies, actions = [] } = host;

  const interaction: Interaction = {
    Drawing,
    saveChart:
      host.saveFile &&
      ((chart) => host.saveFile!(getChartFileName(chart), renderSvgFile(chart, document))),
    getLinkHandler: (link) =>
      'fold' in link
        ? () => revealFold(root.current!, link.fold)
        : replies && (() => setDialogFilter(link.replies)),
  };
  const browseAll = replies ? [{ label: 'Raw replies', run: () => setDialogFilter({}) }] : [];
  const isAboutReplies = replies && document.nextStep?.action === 'showReplies';
  const onNextStep = isAboutReplies ? browseAll[0]!.run : host.onNextStep;

  return (
    <article class="report report-page" ref={root}>
      <InteractionContext.Provider value={interaction}>
        <DocumentView
          document={document}
          actions={[...actions, ...browseAll]}
          onNextStep={onNextStep}
        />
      </InteractionContext.Provider>
      {replies && dialogFilter && (
        <RepliesDialog
          source={replies}
          note={host.repliesNote}
          initialFilter={dialogFilter}
          revision={document}
          onClose={() => setDialogFilter(null)}
        />
      )}
    </article>
  );
}

function revealFold(root: HTMLElement, id: string): void {
  const folds = [...root.querySelectorAll<HTMLDetailsElement>('details.fold')];
  const fold = folds.find(({ dataset }) => dataset.fold === id);
  if (!fold) return;
  fold.open = true;
  fold.querySelector('summary')!.focus({ preventScroll: true });
  fold.scrollIntoView();
}
