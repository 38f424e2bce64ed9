import type { VNode } from 'preact';
import { STATUS_TEXT, type ReportDocument } from '../document.ts';
import { Blocks } from './block-view.tsx';
import { Notes } from './findings.tsx';
import type { ReportAction } from './host.ts';
import { VerdictView, type VerdictProps } from './verdict-view.tsx';

interface Props extends VerdictProps {
  actions?: ReportAction[];
}

export function DocumentView({ document, actions = [], onNextStep }: Props): VNode {
  const { title, byline, notes, sections } = document;
  return (
    <>
      <header>
        <div>
          <h1>{title}</h1>
          <p class="aside">{byline.join(' · ')}</p>
        </div>
        <div class="actions">
          {actions.map((action) => (
            <button
              key={action.label}
              class={action.primary ? 'button primary' : 'button'}
              onClick={() => action.run()}
            >
              {action.label}
            </button>
          ))}
        </div>
      </header>
      <Status document={document} />
      <VerdictView document={document} onNextStep={onNextStep} />
      <Notes notes={notes} shown={3} />
      {sections
        .filter(({ blocks }) => blocks.length > 0)
        .map(({ title, blocks }) => (
          <section key={title}>
            <h2>{title}</h2>
            <Blocks blocks={blocks} />
          </section>
        ))}
    </>
  );
}

export function Status({ document: { status } }: { document: ReportDocument }): VNode {
  return <div role="status">{status && <p class="status-badge">{STATUS_TEXT[status]}</p>}</div>;
}
