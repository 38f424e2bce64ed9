import { resolve } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { formatSuggestion } from '../../input/suggest.ts';
import type { Outcome } from '../../models/model.ts';
import { formatCount } from '../../report/format.ts';
import { toPrintable, toPrintableLine } from '../../report/printable.ts';
import { openReplies, type RunReplies } from '../../report/replies/log-builder.ts';
import type {
  ReplyAnswer,
  ReplyArm,
  ReplyDetail,
  ReplyFilter,
} from '../../report/replies/source.ts';
import { printJson, printMessage, printResult } from '../output.ts';

interface RepliesOptions {
  outcome?: Outcome;
  model?: string;
  /** Counted from 1. */
  item?: number;
  arm?: string;
  search?: string;
  readBy?: ReplyFilter['readBy'];
  limit?: number;
  /** Each is `ID=ANSWER`, or `ID:ITEM=ANSWER` for a form. */
  correct?: string[];
  json?: boolean;
}

export async function printReplies(directory: string, options: RepliesOptions): Promise<void> {
  const source = openReplies(resolve(directory));
  const { outcome, item, search, readBy, limit = Infinity, correct, json } = options;
  const arms = selectArms(await source.arms(), options);
  let ids: number[] = [];
  let counts = {};
  if (correct) for (const text of correct) ids.push(await applyCorrection(source, text));
  else {
    const filter = { arms: arms.map(({ id }) => id), itemNumber: item, outcome, search, readBy };
    const { matches, total, rows } = await source.query({ filter, offset: 0, limit });
    [ids, counts] = [rows.map(({ id }) => id), { matches, total }];
    if (!json) printMessage(`${formatCount(matches)} of ${formatCount(total)} replies match.`);
  }
  const replies = (await source.details(ids)).map((detail, index) => toJson(ids[index]!, detail));
  if (json) printJson({ ...counts, replies });
  else if (replies.length > 0) printResult(replies.map(formatReply).join('\n\n'));
}

function selectArms(all: ReplyArm[], { model, arm, item }: RepliesOptions): ReplyArm[] {
  const models = [...new Set(all.map((each) => each.model))];
  if (model !== undefined && !models.includes(model)) {
    throw new InputError(`The run has no model "${model}".${formatSuggestion(model, models)}`);
  }
  const arms = all.filter(
    (each) =>
      (model === undefined || each.model === model) &&
      each.label.toLowerCase().includes(arm?.toLowerCase() ?? ''),
  );
  if (arms.length === 0) {
    const labels = all.map(({ label }) => `"${label}"`).join(', ');
    throw new InputError(`No arm's label contains "${arm}". The arms are ${labels}.`);
  }
  if (item === undefined) return arms;
  // The check's items are not the questionnaire's, and a judge's replies are not the persona's.
  const asking = arms.filter(
    ({ items, isInstrument }) => item <= items.length && (!isInstrument || arm !== undefined),
  );
  if (asking.length === 0) throw new InputError(`The run has no item ${item}.`);
  return asking;
}

/** Returns the id of the corrected reply. */
async function applyCorrection(source: RunReplies, text: string): Promise<number> {
  const [, id, item, answer] = /^(\d+)(?::(\d+))?=(.*)$/.exec(text) ?? [];
  if (answer === undefined) {
    throw new InputError(
      `Write --correct as ID=ANSWER or ID:ITEM=ANSWER, not "${text}". ANSWER is an option's number, none, or empty to undo.`,
    );
  }
  const { answers } = await source.detail(Number(id));
  const isSingle = item === undefined && answers.length === 1;
  const position = isSingle ? 0 : answers.findIndex((each) => each.item === Number(item));
  if (position < 0 && answers.length > 0) {
    const items = answers.map((each) => each.item).join(', ');
    throw new InputError(`Write ${id}:ITEM=${answer}, where ITEM is one of ${items}.`);
  }
  await source.correct(Number(id), position, answer === 'none' ? null : answer || undefined);
  return Number(id);
}

/** `--json` prints it, so its names must keep working. */
interface PrintedReply extends Pick<ReplyDetail, 'model' | 'arm' | 'trial' | 'time' | 'outcome'> {
  id: number;
  reason: string | null;
  text: string;
  refusal: string | null;
  reasoning: string | null;
  /** `answer` is the option's marker, and `option` has its label too. */
  answers: (Pick<ReplyAnswer, 'item' | 'answer' | 'readBy'> & { option: string | null })[];
}

function toJson(id: number, detail: ReplyDetail): PrintedReply {
  const { model, arm, trial, time, outcome, reason = null, reply } = detail;
  const answers = detail.answers.map(({ item, marker, answer, readBy }) => ({
    item,
    answer: marker,
    option: answer,
    readBy,
  }));
  const { text, refusal = null, reasoning = null } = reply;
  return { id, model, arm, trial, time, outcome, reason, text, refusal, reasoning, answers };
}

function formatReply({
  id,
  arm,
  trial,
  outcome,
  reason,
  text,
  refusal,
  answers,
}: PrintedReply): string {
  const readings = answers.map(
    ({ item, option, readBy }) =>
      `item ${item} = ${option ?? 'none'}${readBy && readBy !== 'parser' ? ` (${readBy})` : ''}`,
  );
  return [
    toPrintableLine(`#${id} ${arm}, trial ${trial}: ${outcome}${reason ? `. ${reason}` : ''}`),
    // Prefixed, so that no line of a reply can be mistaken for a heading or a reading.
    toPrintable(text || (refusal ?? '')).replace(/^/gm, '  | '),
    ...(readings.length > 0 ? [`  ${toPrintableLine(readings.join('; '))}`] : []),
  ].join('\n');
}
