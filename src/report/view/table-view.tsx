import { Fragment, type VNode } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { getGroupHeading, type Cell, type Table } from '../document.ts';
import { InteractionContext } from './host.ts';
import { Term } from './term.tsx';

export function TableView({ table: { title, columns, rows, footnote } }: { table: Table }): VNode {
  const getAlignment = (column: number): string | undefined =>
    columns[column]!.numeric ? 'numeric' : undefined;
  const names = columns.map(({ label, detail = '' }) => `${label} ${detail}`);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => stackOnOverflow(box.current!), [rows]);
  return (
    <div class="table">
      <div ref={box} class="scrolls" role="region" aria-label={title} tabIndex={0}>
        <table class={columns.length <= 3 ? 'few-columns' : ''}>
          <thead>
            <tr>
              {columns.map(({ label, detail, gloss }, column) => (
                <th scope="col" class={getAlignment(column)}>
                  <Term label={label} gloss={gloss} />
                  {detail && ' '}
                  {detail && <span class="detail">{detail}</span>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ cells: [name, ...cells] }, index) => (
              <Fragment key={index}>
                {getGroupHeading(rows, index) && (
                  <tr class="group">
                    <th scope="colgroup" colSpan={columns.length}>
                      {rows[index]!.group}
                    </th>
                  </tr>
                )}
                <tr>
                  <th scope="row">
                    <CellView cell={name!} />
                  </th>
                  {cells.map((cell, column) => (
                    <td class={getAlignment(column + 1)} data-column={names[column + 1]}>
                      <CellView cell={cell} />
                    </td>
                  ))}
                </tr>
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
      {footnote && <p class="aside">{footnote}</p>}
    </div>
  );
}

/** Whether a row fits depends on its text, which a container query cannot see. Returns its cleanup. */
function stackOnOverflow(box: HTMLElement): () => void {
  let measuredWidth = 0;
  const observer = new ResizeObserver(() => {
    if (box.clientWidth === measuredWidth) return;
    measuredWidth = box.clientWidth;
    box.classList.remove('stacked');
    box.classList.toggle('stacked', box.scrollWidth > box.clientWidth + 1);
  });
  observer.observe(box);
  return () => observer.disconnect();
}

function CellView({ cell: { text, detail, link } }: { cell: Cell }): VNode {
  const interaction = useContext(InteractionContext);
  const onClick = link && interaction?.getLinkHandler(link);
  const hint = link && 'replies' in link ? 'Show the raw replies' : 'Show the details';
  return (
    <>
      {onClick ? (
        <button class="link" title={hint} onClick={onClick}>
          {text}
        </button>
      ) : (
        text
      )}
      {detail && ' '}
      {detail && <span class="detail">{detail}</span>}
    </>
  );
}
