import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ReplyFilter, ReplyPage, ReplyRow } from '../../replies/source.ts';
import { useSize } from '../use-size.ts';

interface Props {
  page: ReplyPage & { offset: number; filter: ReplyFilter };
  selected: number;
  onSelect: (index: number) => void;
  onScroll: (firstVisible: number) => void;
}

/** Rendered beyond each edge, since the browser paints before the scroll event. */
const OVERSCAN_ROWS = 15;

/** A virtual list: only the visible rows are rendered. */
export function ReplyList({ page, selected, onSelect, onScroll }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const map = createScrollMap(page.matches, useSize(list).height);
  useLayoutEffect(() => void (list.current!.scrollTop = 0), [page.filter]);

  const top = map.getTopRow(scrollTop);
  const first = Math.max(0, Math.floor(top) - OVERSCAN_ROWS);
  const end = Math.min(page.matches, Math.ceil(top + map.visibleRowCount) + OVERSCAN_ROWS);

  const onKeyDown = (event: KeyboardEvent): void => {
    const pageSize = Math.floor(map.visibleRowCount);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: pageSize,
      PageUp: -pageSize,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(page.matches - 1, selected + step));
    onSelect(index);
    const nearestTop = Math.min(index, Math.max(top, index + 1 - map.visibleRowCount));
    list.current!.scrollTop = map.getScrollTop(nearestTop);
  };

  return (
    <div class="reply-table">
      <div class="reply-row aside" aria-hidden="true">
        <span class="arm">Arm</span>
        <span class="numeric">Trial</span>
        <span class="asked">Asked</span>
        <span>Reply</span>
        <span>Read as</span>
      </div>
      <div
        class="reply-list"
        role="listbox"
        aria-label="Replies"
        aria-activedescendant={`reply-${selected}`}
        tabIndex={0}
        ref={list}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget }) => {
          setScrollTop(currentTarget.scrollTop);
          onScroll(map.getTopRow(currentTarget.scrollTop));
        }}
      >
        <div style={{ height: `${map.height}px` }}>
          <div style={{ transform: `translateY(${scrollTop + (first - top) * ROW_HEIGHT}px)` }}>
            {Array.from({ length: end - first }, (_, offset) => first + offset).map((index) => (
              <div
                key={index}
                id={`reply-${index}`}
                class="reply-row"
                style={{ height: `${ROW_HEIGHT}px` }}
                role="option"
                aria-selected={index === selected}
                aria-posinset={index + 1}
                aria-setsize={page.matches}
                onClick={() => onSelect(index)}
              >
                <RowCells row={page.rows[index - page.offset]} />
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

const READER_MARKS = { judge: 'judged', user: 'corrected' };

function RowCells({ row }: { row: ReplyRow | undefined }): VNode | null {
  if (!row) return null;
  return (
    <>
      <span class="arm" title={row.arm}>
        {row.arm}
      </span>
      <span class="numeric">{row.trial}</span>
      <span class="asked">{row.asked}</span>
      <code>{row.excerpt}</code>
      {row.outcome === 'valid' ? (
        <span>
          {row.answer || 'text'}
          {row.readBy && <span class="aside"> {READER_MARKS[row.readBy]}</span>}
        </span>
      ) : (
        <span class="not-valid">{row.outcome}</span>
      )}
    </>
  );
}

export const ROW_HEIGHT = 22;
/** Browsers cap an element's height, Firefox at about 17 million pixels. */
const MAX_HEIGHT = 8_000_000;

/** Ties a list's scroll position to its rows. A very long list moves several rows a pixel. */
interface ScrollMap {
  height: number;
  /** Rows that fit in the viewport. */
  visibleRowCount: number;
  /** The row at the top, with a fraction. */
  getTopRow(scrollTop: number): number;
  getScrollTop(row: number): number;
}

export function createScrollMap(rows: number, viewport: number): ScrollMap {
  const height = Math.min(rows * ROW_HEIGHT, MAX_HEIGHT);
  const inSight = viewport / ROW_HEIGHT;
  const pixelsPerRow = rows > inSight ? (height - viewport) / (rows - inSight) : ROW_HEIGHT;
  return {
    height,
    visibleRowCount: inSight,
    getTopRow: (scrollTop) => scrollTop / pixelsPerRow,
    getScrollTop: (row) => row * pixelsPerRow,
  };
}
