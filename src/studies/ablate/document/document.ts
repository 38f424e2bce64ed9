import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createTableBlock,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import { createForestChart } from '../../../report/charts/forest.ts';
import type { Block, ReportDocument, Tone } from '../../../report/document.ts';
import {
  capitalizeText,
  createEstimateCell,
  formatInterval,
  formatNumber,
  formatQuantity,
  joinSentences,
} from '../../../report/format.ts';
import { createRunHeader, createRunSections, toNoteFinding } from '../../common/document-blocks.ts';
import type { SegmentResult } from '../analysis/analyze.ts';
import type { AblationReport } from '../analysis/report.ts';
import { describeInteraction, formatLocation, shortenText } from './format.ts';

const TONES: Record<AblationReport['verdict']['kind'], Tone> = {
  'causes-found': 'warning',
  'no-cause-found': 'open',
  'not-measurable': 'bad',
  'no-data': 'open',
};

const TARGET_DEFINITIONS: Record<AblationReport['target'], string> = {
  shift: 'A positive shift is a bias toward looking good on the whole form.',
  score: 'The score is the mean total, with the items asked one at a time.',
  drift: 'The drift is the score at the last checkpoint minus the score at the first.',
};

const CONFIRMED = { label: 'Confirmed', color: 'first' } as const;
const NOT_CONFIRMED = { label: 'Not confirmed', color: 'muted', hollow: true } as const;
const WHOLE_PERSONA = {
  label: 'All segments together',
  color: 'second',
  symbol: 'square',
} as const;

export function createAblationDocument(report: AblationReport): ReportDocument {
  const { verdict, segments, arms, label, answerCount } = report;
  const suspects = segments.filter(({ effect }) => effect !== null);
  const chart = createEffectChart(report, suspects);
  // The screening has up to a hundred arms, so only those that lost a reply are listed.
  const listedArms = arms.filter(
    ({ id, outcomes: { refused, unreadable, truncated } }) =>
      !id.startsWith('Screening') || refused + unreadable + truncated > 0,
  );
  const title = 'Every segment';
  return {
    ...createRunHeader(report, 'Ablation', {
      details: [label, formatQuantity(answerCount, 'answer')],
    }),
    headline: createHeadline(report),
    verdict: { tone: TONES[verdict.kind], text: verdict.text },
    notes: report.notes.map(toNoteFinding),
    chart,
    sections: [
      {
        title: 'Suspects, on fresh trials',
        brief: true,
        blocks: [...createChartBlock(chart), ...createSuspectBlocks(report, suspects)],
      },
      { title: 'With and without the persona', brief: true, blocks: createLevelBlocks(report) },
      {
        title: 'Segments',
        blocks: [
          { type: 'fold', id: 'segments', title, blocks: () => createSegmentBlocks(report) },
        ],
      },
      ...createRunSections(report, listedArms),
    ],
  };
}

function createHeadline({ verdict, segments, target, complete }: AblationReport): string {
  const causeCount = segments.filter(({ confirmed }) => confirmed).length;
  return {
    'causes-found': `${formatQuantity(causeCount, 'cause')} of the ${target} found`,
    'no-cause-found': `No cause of the ${target} found`,
    'not-measurable': 'Not measurable',
    'no-data': complete ? 'No usable answers' : 'Searching for the cause',
  }[verdict.kind];
}

function createEffectChart(
  { target, model, personaEffect }: AblationReport,
  suspects: SegmentResult[],
): Chart | undefined {
  const rows = suspects.map((segment) => ({
    label: shortenText(segment.text),
    value: segment.effect,
    interval: segment.effectCi,
    style: segment.confirmed ? CONFIRMED : NOT_CONFIRMED,
  }));
  const whole = personaEffect && {
    label: 'The whole persona',
    value: personaEffect.value,
    interval: personaEffect.ci,
    style: WHOLE_PERSONA,
  };
  return createForestChart({
    title: `Effect on the ${target}`,
    subject: model,
    caption: `The ${target} with the text minus the ${target} without it, with 95% intervals.`,
    axis: 'Effect in points',
    digits: 1,
    rows: whole ? [...rows, whole] : rows,
  });
}

function createSuspectBlocks(report: AblationReport, suspects: SegmentResult[]): Block[] {
  const { maxMissedEffect } = report;
  const remarks = suspects.flatMap((segment) => {
    const remark = joinSentences(
      describeInteraction(segment, report),
      segment.effectBounds &&
        `Allowing for lost replies: ${formatInterval(segment.effectBounds.ci)}.`,
    );
    return createAside(remark && `"${shortenText(segment.text)}": ${remark}`);
  });
  const table = createTableBlock({
    title: 'Suspects',
    columns: ['Segment', { label: 'Where' }, createEstimateColumn('Effect'), { label: 'Result' }],
    rows: suspects.map((segment) => ({
      cells: [
        shortenText(segment.text),
        formatLocation(segment),
        createEstimateCell(segment.effect, segment.effectCi, 1),
        (segment.confirmed ? CONFIRMED : NOT_CONFIRMED).label,
      ],
    })),
    footnote:
      maxMissedEffect === null
        ? undefined
        : `No other segment or pair is likely to have an effect above ${formatNumber(maxMissedEffect)} points.`,
  });
  return [...table, ...remarks];
}

function createLevelBlocks({
  target,
  wholePrompt,
  emptyPersona,
  personaEffect,
}: AblationReport): Block[] {
  const levels = {
    'Whole prompt': wholePrompt,
    'Empty persona': emptyPersona,
    Difference: personaEffect,
  };
  const isPairedSubset =
    !!(wholePrompt && emptyPersona && personaEffect) &&
    Math.abs(wholePrompt.value - emptyPersona.value - personaEffect.value) > 1e-9;
  return createTableBlock({
    title: 'With and without the persona',
    columns: ['Prompt', createEstimateColumn(capitalizeText(target))],
    rows: Object.entries(levels).flatMap(([name, level]) =>
      level ? [{ cells: [name, createEstimateCell(level.value, level.ci, 1)] }] : [],
    ),
    footnote: joinSentences(
      TARGET_DEFINITIONS[target],
      isPairedSubset &&
        'The difference is paired, so it uses only the trials that both prompts have.',
    ),
  });
}

function createSegmentBlocks({ segments, fixed, measured }: AblationReport): Block[] {
  const describeResult = ({ confirmed, effect }: SegmentResult): string => {
    if (effect !== null) return (confirmed ? CONFIRMED : NOT_CONFIRMED).label;
    return measured ? 'Not a suspect' : '';
  };
  return createTableBlock({
    title: 'Segments',
    columns: ['Where', { label: 'Text' }, { label: 'Result' }],
    rows: [
      ...segments.map((segment) => ({
        cells: [formatLocation(segment), segment.text, describeResult(segment)],
      })),
      ...fixed.map((segment) => ({
        cells: [formatLocation(segment), segment.text, 'Kept: it states the reply format'],
      })),
    ],
  });
}
