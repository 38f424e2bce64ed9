import { Fragment, type VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Message } from '../../persona/message.ts';
import type { Chart } from '../charts/chart.ts';
import { DIFF_SIGNS, selectChangeContext, type Block, type Fold } from '../document.ts';
import type { FileDiff } from '../prompt-diff.ts';
import { Findings } from './findings.tsx';
import { InteractionContext } from './host.ts';
import { TableView } from './table-view.tsx';

export function Blocks({ blocks }: { blocks: Block[] }): VNode {
  return (
    <>
      {blocks.map((block, index) => (
        <BlockView key={getBlockKey(block) ?? index} block={block} />
      ))}
    </>
  );
}

/** Keeps a block's elements, and so its focus and scroll, when another appears above it. */
function getBlockKey(block: Block): string | undefined {
  if (block.type === 'fold') return `fold ${block.id}`;
  if (block.type === 'table') return `table ${block.table.title}`;
  return block.type === 'chart' ? `chart ${block.chart.subject} ${block.chart.title}` : undefined;
}

function BlockView({ block }: { block: Block }): VNode {
  switch (block.type) {
    case 'heading':
      return <h3>{block.text}</h3>;
    case 'text':
      return <p>{block.text}</p>;
    case 'aside':
      return <p class="aside">{block.text}</p>;
    case 'code':
      return <pre>{block.text}</pre>;
    case 'findings':
      return <Findings findings={block.findings} />;
    case 'facts':
      return <Facts facts={block.facts} />;
    case 'table':
      return <TableView table={block.table} />;
    case 'chart':
      return <Figure chart={block.chart} />;
    case 'messages':
      return <Messages messages={block.messages} />;
    case 'diff':
      return <Diff diff={block.diff} />;
    case 'columns':
      return (
        <div class="columns">
          {block.columns.map((blocks) => (
            <div>
              <Blocks blocks={blocks} />
            </div>
          ))}
        </div>
      );
    case 'fold':
      return <FoldView fold={block} />;
  }
}

function FoldView({ fold }: { fold: Fold }): VNode {
  const [open, setOpen] = useState(fold.open ?? false);
  // The worst comparison is known only once the run ends.
  useLayoutEffect(() => void (fold.open && setOpen(true)), [fold.open]);
  // Without scripts, nothing could fill a fold when it opens.
  const isRendered = !useContext(InteractionContext) || open;
  const blocks = useMemo(() => (isRendered ? fold.blocks() : []), [fold, isRendered]);
  return (
    <details
      class="fold"
      data-fold={fold.id}
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <strong>{fold.title}</strong> {fold.summary && <span class="detail">{fold.summary}</span>}
      </summary>
      <div>
        <Blocks blocks={blocks} />
      </div>
    </details>
  );
}

function Figure({ chart }: { chart: Chart }): VNode {
  const interaction = useContext(InteractionContext);
  const save = interaction?.saveChart;
  return (
    <figure>
      <div class="figure-title">
        <h3>{chart.title}</h3>
        {save && (
          <button class="link" aria-label={`Save SVG: ${chart.title}`} onClick={() => save(chart)}>
            Save SVG
          </button>
        )}
      </div>
      {interaction ? <interaction.Drawing chart={chart} /> : <p>{chart.description}</p>}
      {interaction && <figcaption class="aside">{chart.caption}</figcaption>}
    </figure>
  );
}

function Facts({ facts }: { facts: [string, string][] }): VNode {
  return (
    <dl class="facts">
      {facts.map(([name, value], index) => (
        <Fragment key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Messages({ messages }: { messages: Message[] }): VNode {
  return (
    <>
      {messages.map(({ role, content }) => (
        <div class="chat-message">
          <span class="aside">{role}</span>
          <pre>{content}</pre>
        </div>
      ))}
    </>
  );
}

function Diff({ diff }: { diff: FileDiff }): VNode {
  return (
    <div class="diff">
      {selectChangeContext(diff.lines).map((line) => {
        const Changed = line?.change === 'added' ? 'ins' : 'del';
        return (
          <div class={line?.change ?? 'detail'}>
            <span>{line && DIFF_SIGNS[line.change]}</span>
            <span>
              {line?.parts.map(({ text, changed }) =>
                changed ? <Changed>{text}</Changed> : text,
              ) ?? '…'}
            </span>
          </div>
        );
      })}
    </div>
  );
}
