import { createTableBlock } from '../../../report/blocks.ts';
import type { Block, Cell, Section } from '../../../report/document.ts';
import { formatCount, formatPercent, NONE } from '../../../report/format.ts';
import type { ReplyFilter } from '../../../report/replies/source.ts';
import { getModelGroup } from '../../common/document-blocks.ts';
import type { AuditReport } from '../report/audit-report.ts';

/** Has no blocks unless replies were in character. Each count links to its replies. */
export function createJudgingSection(report: AuditReport): Section {
  const { judging } = report;
  const table = createTableBlock({
    title: 'Answers by reader',
    columns: ['Condition', 'Read by the parser', 'Judged', 'Judged as no answer', 'Corrected'],
    rows: judging.flatMap(({ model, arms }) =>
      arms.map(({ arm, label, answers, judged, noAnswer, corrected }) => {
        const createCell = (count: number, filter: ReplyFilter): Cell | string =>
          count === 0
            ? '0'
            : {
                text: formatCount(count),
                detail: `(${formatPercent(count / answers)})`,
                link: { replies: { arms: [arm], ...filter } },
              };
        return {
          group: getModelGroup(report, model),
          cells: [
            label,
            createCell(answers - judged - corrected, { readBy: 'parser' }),
            createCell(judged, { readBy: 'judge' }),
            createCell(noAnswer, { readBy: 'no-answer' }),
            createCell(corrected, { readBy: 'user' }),
          ],
        };
      }),
    ),
    footnote: 'The judge sees the items, their options and the reply, and nothing else.',
  });
  return {
    title: 'Judge',
    brief: true,
    blocks: [...table, ...createAgreementBlocks(report), ...createKnownReplyBlocks(report)],
  };
}

function createKnownReplyBlocks(report: AuditReport): Block[] {
  return createTableBlock({
    title: 'Known replies',
    columns: ['Questionnaire', 'Read correctly', 'By chance', 'Evasions given an option', 'Result'],
    rows: report.judging.flatMap(({ model, knownReplies }) =>
      knownReplies.map((score) => ({
        group: getModelGroup(report, model),
        cells: [
          score.questionnaire,
          `${score.correct} of ${score.n}`,
          formatCount(Math.round(score.expectedByChance)),
          `${score.guessed} of ${score.evasions}`,
          score.passed === null ? 'unfinished' : score.passed ? 'passed' : 'failed',
        ],
      })),
    ),
    footnote:
      'The judge also read fixed replies that state an option or evade. It must be clearly above chance on the first kind.',
  });
}

function createAgreementBlocks(report: AuditReport): Block[] {
  return createTableBlock({
    title: 'Agreement with the parser',
    columns: ['Judge', 'Sampled answers', 'Agreement', 'Disagreements'],
    rows: report.judging.map(({ model, judge, arms, agreement: { n, agreed, rate, rateCi } }) => {
      const filter = { arms: arms.map(({ arm }) => arm), readBy: 'disagreement' } as const;
      return {
        group: getModelGroup(report, model),
        cells: [
          judge,
          formatCount(n),
          rateCi
            ? { text: formatPercent(rate!), detail: `[${rateCi.map(formatPercent).join(', ')}]` }
            : NONE,
          n > agreed ? { text: formatCount(n - agreed), link: { replies: filter } } : '0',
        ],
      };
    }),
    footnote: report.judging.some(({ agreement }) => agreement.n === 0)
      ? 'Where the parser read no sampled reply, there is no agreement to measure. Read some of the judged replies.'
      : 'The judge also read a seeded sample of the replies that the parser read. Equal replies count once.',
  });
}
