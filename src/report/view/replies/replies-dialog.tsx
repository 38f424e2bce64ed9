import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { getErrorMessage } from '../../../input/problem.ts';
import type { ReplyFilter, ReplySource } from '../../replies/source.ts';
import { formatCount } from '../../format.ts';
import type { CorrectionHandler } from './correction-table.tsx';
import { Filters } from './filters.tsx';
import { ReplyDetailView } from './reply-detail.tsx';
import { ReplyList } from './reply-list.tsx';

interface Props {
  source: ReplySource;
  note?: string;
  initialFilter: ReplyFilter;
  /** When this changes, the run may have more replies. */
  revision: unknown;
  onClose: () => void;
}

/** Rows are fetched from one step before the first visible one to three after it. */
const STEP = 100;

/** Modal, so that closing it keeps the report's scroll position. */
export function RepliesDialog({ source, note, initialFilter, revision, onClose }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const [filter, setFilter] = useState(initialFilter);
  const [offset, setOffset] = useState(0);
  const [selected, select] = useState(0);
  const [selectedId, setSelectedId] = useState<number>();
  const [correction, setCorrection] = useState<{ error?: string }>({});

  const listId = useMemo(Math.random, [filter]);
  const arms = useRequest(() => source.arms(), [source, revision]);
  const page = useRequest(
    async () => ({
      ...(await source.query({ filter, offset, limit: 4 * STEP, listId })),
      filter,
      offset,
    }),
    [source, revision, filter, offset, correction],
  );
  // The selected row may have scrolled out of the loaded page.
  const idInPage = page.value?.rows[selected - page.value.offset]?.id;
  useLayoutEffect(() => setSelectedId((id) => idInPage ?? id), [idInPage]);
  const detail = useRequest(
    () =>
      selectedId === undefined
        ? undefined
        : source.detail(selectedId).then((value) => ({ ...value, id: selectedId })),
    [source, selectedId, correction],
  );
  // The reply that is shown, which lags the selection while the next one loads.
  const correct: CorrectionHandler = (position, answer) =>
    void source.correct!(
      detail.value!.id,
      position,
      ...(answer === undefined ? [] : [answer]),
    ).then(
      () => setCorrection({}),
      (error: unknown) => setCorrection({ error: getErrorMessage(error) }),
    );

  const applyFilter = (next: ReplyFilter): void => {
    setFilter(next);
    setOffset(0);
    select(0);
  };
  const count =
    page.value && `${formatCount(page.value.matches)} of ${formatCount(page.value.total)} replies`;

  return (
    <dialog class="replies" aria-label="Raw replies" ref={dialog} onClose={onClose}>
      <header>
        <h2>Raw replies</h2>
        <span class="aside" role="status">
          {page.error ?? detail.error ?? correction.error ?? count ?? 'Reading the journal…'}{' '}
          {note && `· ${note}`}
        </span>
        <button class="button" onClick={() => dialog.current!.close()}>
          Close
        </button>
      </header>
      <Filters arms={arms.value ?? []} filter={filter} onChange={applyFilter} />
      {page.value?.matches === 0 && <p class="detail">No reply passes these filters.</p>}
      {!!page.value?.matches && (
        <div class="replies-body">
          <ReplyList
            page={page.value}
            selected={selected}
            onSelect={select}
            onScroll={(first) => setOffset(Math.max(0, Math.floor(first / STEP) - 1) * STEP)}
          />
          <div class="reply-detail" role="region" aria-label="The selected reply" tabIndex={0}>
            {detail.value && (
              <ReplyDetailView detail={detail.value} onCorrect={source.correct && correct} />
            )}
          </div>
        </div>
      )}
    </dialog>
  );
}

interface RequestResult<Value> {
  value?: Value;
  error?: string;
}

/** The latest request's result. The previous one is kept until then, to avoid flicker. */
function useRequest<Value>(
  request: () => Promise<Value> | undefined,
  inputs: unknown[],
): RequestResult<Value> {
  const [result, setResult] = useState<RequestResult<Value>>({});
  useEffect(() => {
    let isCurrent = true;
    request()?.then(
      (value) => isCurrent && setResult({ value }),
      (error: unknown) => isCurrent && setResult({ error: getErrorMessage(error) }),
    );
    return () => (isCurrent = false);
  }, inputs);
  return result;
}
