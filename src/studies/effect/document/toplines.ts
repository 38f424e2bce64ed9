import { createChartBlock, createParagraph, createTableBlock } from '../../../report/blocks.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import type { Block } from '../../../report/document.ts';
import type { TidyTable } from '../../../report/export/csv.ts';
import { formatCount, formatFixed, formatWithInterval } from '../../../report/format.ts';
import {
  DISTANCE_MARGIN,
  type EffectReport,
  type ModelResult,
  type Topline,
} from '../analysis/report.ts';

const MATCHES: Record<Topline['match'], string> = {
  close: `It is clearly below ${DISTANCE_MARGIN}.`,
  differs: "The model's answers are not distributed as people's.",
  unclear: `This sample cannot show that it is below ${DISTANCE_MARGIN}.`,
};

export function createToplineBlocks({ topline, readFrom }: ModelResult, subject: string): Block[] {
  const { options, people, without, with: model, means, neverChosen, n, ...rest } = topline!;
  const rows = options.map((label, option) => ({
    cells: [
      { text: label, detail: neverChosen.includes(label) ? '(never chosen)' : undefined },
      ...[people, without.shares, model.shares].map((own) => formatFixed(own[option]! * 100, 1)),
    ],
  }));
  const meanCells =
    means && [means.people, means.without, means.with].map((own) => formatFixed(own));
  return [
    ...createParagraph(
      `With the persona, the distance from people's answers is ${formatWithInterval(model.distance, rest.distanceCi)}. Two real samples of this size would differ by about ${formatFixed(rest.noiseFloor)}. ${MATCHES[rest.match]}`,
    ),
    ...createChartBlock(
      createDumbbellChart({
        title: 'Topline',
        subject,
        caption: 'The share of each option. A tick marks the model without the persona.',
        axis: 'Share, %',
        ends: ['People', 'Model with persona'],
        axisValues: [0, ...without.shares.map((share) => share * 100)],
        digits: 1,
        rows: options.map((label, option) => ({
          label,
          from: people[option]! * 100,
          to: model.shares[option]! * 100,
          reference: without.shares[option]! * 100,
        })),
      }),
    ),
    ...createTableBlock({
      title: 'Topline',
      columns: ['Option', 'People, %', 'Without persona, %', 'With persona, %'],
      rows: [...rows, ...(meanCells ? [{ cells: ['Mean score', ...meanCells] }] : [])],
      footnote: `${formatCount(n)} ratings.${readFrom === 'probabilities' ? " The model's shares are its mean probabilities, and it chooses its likeliest option." : ''}`,
    }),
  ];
}

/** Toplines and crosstabs as tidy data. `share` is people's, and `n` is not weighted. */
export function createToplineTable({ models }: EffectReport): TidyTable {
  const rows = models.flatMap(({ model, personaSet, question, topline, groups }) =>
    (topline ? [{ variable: null, level: null, ...topline }, ...groups] : []).flatMap((group) =>
      topline!.options.map((answer, option) => [
        ...[question, group.variable, group.level, group.n, answer, group.people[option]!],
        ...[group.with.shares[option]!, group.without.shares[option]!, model, personaSet],
      ]),
    ),
  );
  const columns = 'question by group n answer share share_with share_without model persona_set';
  return { columns: columns.split(' '), rows };
}
