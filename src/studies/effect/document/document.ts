import { createFindingsBlock } from '../../../report/blocks.ts';
import type { Finding, ReportDocument, Tone } from '../../../report/document.ts';
import { formatWithInterval } from '../../../report/format.ts';
import { createRunHeader, createRunSections, toNoteFinding } from '../../common/document-blocks.ts';
import { METRIC_NAMES, type EffectReport, type EffectVerdict } from '../analysis/report.ts';
import { createGroupBlocks, createRobustnessBlocks } from './details.ts';
import { createDisagreementBlocks } from './disagreement.ts';
import { createFolds } from './format.ts';
import {
  createExpectedBlocks,
  createGainBlocks,
  createGainChart,
  createMismatchedBlocks,
} from './gains.ts';
import { createCeilingBlocks, createTargetBlocks } from './targets.ts';
import { createToplineBlocks, createToplineTable } from './toplines.ts';

const VERDICTS: Record<EffectVerdict['kind'], [Tone, string]> = {
  helps: ['good', 'The persona helps'],
  hurts: ['bad', 'The persona hurts'],
  mixed: ['warning', 'Mixed effects'],
  'no-effect-found': ['info', 'No gain found'],
  'no-data': ['open', 'Nothing was measured'],
};

export function createEffectDocument(report: EffectReport): ReportDocument {
  const { dataset, models, verdict } = report;
  const tone = verdict.reason === 'too-few-clusters' ? 'open' : VERDICTS[verdict.kind][0];

  const grouped = models.filter(({ groups }) => groups.length > 0);
  const reworded = models.filter(({ reorderings, paraphrases }) => reorderings ?? paraphrases);
  const answered = models.filter(({ topline }) => topline);
  const cases = report.expectations.map(({ label, model, status, message }) => ({
    name: `${label} (${model})`,
    status,
    message,
  }));
  const outcomes = cases.map(({ name, status, message }): Finding => ({
    tone: status === 'pass' ? 'good' : status === 'outside' ? 'bad' : 'open',
    label: name,
    text: message,
  }));
  const details = [dataset.table, ...(dataset.weight ? [`weighted by ${dataset.weight}`] : [])];
  return {
    ...createRunHeader(report, 'Persona effect', { details, cases }),
    toplines: () => createToplineTable(report),
    headline: createHeadline(report),

    verdict: { tone, text: verdict.text },
    notes: report.notes.map(toNoteFinding),
    chart: createGainChart(report),
    sections: [
      { title: 'Expectations', brief: true, blocks: createFindingsBlock(outcomes) },
      { title: 'With and without the persona', brief: true, blocks: createGainBlocks(report) },
      {
        title: 'Toplines',
        brief: dataset.text === null,
        blocks: createFolds(report, 'topline', answered, createToplineBlocks),
      },
      { title: 'Targets', brief: true, blocks: createTargetBlocks(report) },
      { title: 'Right persona or any', brief: true, blocks: createMismatchedBlocks(report) },
      {
        title: 'Where it helps',
        brief: true,
        blocks: createFolds(report, 'disagreement', report.disagreement, createDisagreementBlocks),
      },
      { title: 'Against the ceiling', brief: true, blocks: createCeilingBlocks(report) },
      {
        title: 'Robustness',
        brief: true,
        blocks: createFolds(report, 'robustness', reworded, createRobustnessBlocks),
      },
      { title: 'Expected scores', blocks: createExpectedBlocks(report) },
      {
        title: 'By persona group',
        blocks: createFolds(report, 'groups', grouped, createGroupBlocks),
      },
      ...createRunSections(report, report.arms),
    ],
  };
}

function createHeadline({ verdict, complete }: EffectReport): string {
  const { kind, reason, leadingGain } = verdict;
  if (kind === 'no-data' && !complete) return 'No answers yet';
  if (reason === 'too-few-clusters') return 'Too few people or texts to tell';
  if (reason === 'distribution-differs')
    return "Closer for individuals, but not people's distribution";
  const label = reason === 'not-confirmed' ? 'No gain confirmed' : VERDICTS[kind][1];
  if (!leadingGain) return label;
  const { metric, value, ci } = leadingGain;
  return `${label}: ${METRIC_NAMES[metric]} gain ${formatWithInterval(value, ci)}`;
}
