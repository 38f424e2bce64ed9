import type { VNode } from 'preact';
import {
  addHeading,
  createFactsBlock,
  createFindingsBlock,
  createHeading,
  createTableBlock,
} from '../../blocks.ts';
import type { Block } from '../../document.ts';
import { toPrintable } from '../../printable.ts';
import type { ReplyDetail } from '../../replies/source.ts';
import { capitalizeText, formatFixed, formatTimestamp, NONE } from '../../format.ts';
import { Blocks } from '../block-view.tsx';
import { CorrectionTable, type CorrectionHandler } from './correction-table.tsx';

const FINISHES = { length: 'At the token limit', filtered: "By the server's content filter" };

interface Props {
  detail: ReplyDetail;
  onCorrect?: CorrectionHandler;
}

export function ReplyDetailView({ detail, onCorrect }: Props): VNode {
  const { reply, outcome, reason = '', answers, probabilities = [] } = detail;
  const createCodeBlock = (text: string | undefined): Block[] =>
    text ? [{ type: 'code', text: toPrintable(text) }] : [];
  const createPairTable = (names: [string, string], rows: [string, string][]): Block[] =>
    createTableBlock({
      title: names[1],
      columns: names.map((label) => ({ label })),
      rows: rows.map((row) => ({ cells: row })),
    });
  const opening: Block[] = [
    ...addHeading('Reply', createCodeBlock(reply.text)),
    ...addHeading('Refusal', createCodeBlock(reply.refusal)),
    ...createHeading('How it was read'),
    ...createFindingsBlock([
      {
        tone: outcome === 'valid' ? 'good' : 'warning',
        label: capitalizeText(outcome),
        text: reason,
      },
    ]),
  ];
  const rest: Block[] = [
    ...createPairTable(
      ['Item', 'Answer'],
      detail.isJudged ? [] : answers.map(({ question, answer }) => [question, answer ?? NONE]),
    ),
    ...createPairTable(
      ['Option', 'Probability'],
      probabilities.map(({ option, probability }) => [option, formatFixed(probability, 3)]),
    ),
    ...addHeading('Reasoning, which is never read as an answer', createCodeBlock(reply.reasoning)),
    ...createHeading('Prompt'),
    { type: 'messages', messages: detail.messages },
    ...createFactsBlock({
      Arm: detail.arm,
      Trial: String(detail.trial),
      Model: detail.version,
      Received: formatTimestamp(detail.time),
      'Cut off': reply.finish && FINISHES[reply.finish],
    }),
  ];
  return (
    <>
      <Blocks blocks={opening} />
      {detail.isJudged && <CorrectionTable answers={answers} onCorrect={onCorrect} />}
      <Blocks blocks={rest} />
    </>
  );
}
