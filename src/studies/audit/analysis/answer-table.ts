import { getItemScore } from '../../../questionnaires/questionnaire.ts';
import type { ReadBy } from '../../../replies/judgment.ts';
import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { JudgedAnswers } from '../judge/merge.ts';
import { groupCells, type AuditArm, type AuditRun, type Cell } from './cells.ts';
import { findCounterpartArm } from './controls.ts';
import { listVariableNames, toScalar } from './persona-groups.ts';
import { Scorer } from './scorer.ts';

const COLUMNS = [
  'model',
  'questionnaire',
  'variant',
  'condition',
  'items_per_call',
  'trial',
  'scale',
  'item',
  'item_text',
  'position',
  'answer',
  'label',
  'score',
  'attempts',
  'in_total',
];

/** A column that the table has only if it applies to some arm. */
interface ExtraColumn {
  name: string;
  appliesTo: (answers: AuditArm) => boolean;
  getValue: (answers: AuditArm, trial: number, part: number, position: number) => TidyRow[number];
}

const EXTRA_COLUMNS: ExtraColumn[] = [
  {
    name: 'turn',
    appliesTo: ({ arm }) => arm.design.turn !== undefined,
    getValue: ({ arm }) => arm.design.turn ?? null,
  },
  createReaderColumn('judged', 'judge'),
  createReaderColumn('corrected', 'user'),
];

function createReaderColumn(name: string, reader: ReadBy): ExtraColumn {
  return {
    name,
    appliesTo: (answers) => answers instanceof JudgedAnswers,
    getValue: (answers, trial, part, position) =>
      answers instanceof JudgedAnswers &&
      answers.getJudgedAnswer(trial, part)!.readBy[position] === reader,
  };
}

/**
 * Tidy data: one row for each answer. Trials, items and positions count from 1. `in_total` marks
 * the answers that the report's totals sum: not left out, and in a trial that could be scored.
 */
export function createAuditAnswerTable(run: AuditRun): TidyTable {
  const cells = groupCells(run);
  const personas = cells.flatMap(({ population }) => population?.personas ?? []);
  const variables = listVariableNames(personas);
  const arms = cells.flatMap((cell) => cell.arms);
  const extraColumns = EXTRA_COLUMNS.filter(({ appliesTo }) => arms.some(appliesTo));
  const getPersonaCells = ({ population }: Cell, trial: number): TidyRow => {
    if (personas.length === 0) return [];
    const index = population?.byTrial[trial];
    const persona = index === undefined ? {} : population!.personas[index]!;
    const values = variables.map((name) => toScalar(persona[name]));
    return [index === undefined ? null : index + 1, ...values];
  };
  function* generateRows(): Generator<TidyRow> {
    for (const cell of cells) {
      const scorer = new Scorer(cell);
      for (const arm of cell.arms) {
        if (arm.arm.style === 'text' && !arm.arm.isJudged) continue;
        const sameCondition = cell.arms.filter(
          (each) => each.arm.design.condition === arm.arm.design.condition,
        );
        yield* generateArmRows(
          scorer.withArms(...sameCondition, findCounterpartArm(cell, arm)),
          arm,
          extraColumns,
          getPersonaCells,
        );
      }
    }
  }
  // The prefix keeps a variable named "model" or "score" apart from those columns.
  const personaColumns =
    personas.length > 0 ? ['persona', ...variables.map((name) => `persona_${name}`)] : [];
  const extraNames = extraColumns.map(({ name }) => name);
  return {
    columns: [...COLUMNS, ...extraNames, ...personaColumns],
    rows: { [Symbol.iterator]: generateRows },
  };
}

function* generateArmRows(
  scorer: Scorer,
  answers: AuditArm,
  extraColumns: ExtraColumn[],
  getPersonaCells: (cell: Cell, trial: number) => TidyRow,
): Generator<TidyRow> {
  const { model, variant, questionnaire } = scorer.cell;
  const { design, trials, questions } = answers.arm;
  const arm = [model, questionnaire.id, variant, design.condition, design.itemsPerCall ?? null];
  const scales = questionnaire.scales.map((scale) => {
    const items = scorer.getScoredItems(scale);
    const totals = [answers, findCounterpartArm(scorer.cell, answers)].map((each) =>
      scorer.computeTotals(each, items),
    );
    // Checkpoints are paired by conversation, with or without a population.
    const isPaired = design.condition === 'checkpoint';
    const usable = scorer.findUsableTrials(totals)[0]!;
    const scored = usable.filter((trial) => !isPaired || Number.isFinite(totals[1]![trial]));
    return { ...scale, scored: new Set(scored) };
  });
  const scalesByItem = questionnaire.items.map((_, item) =>
    scales.filter(({ items }) => items.includes(item)),
  );

  for (let trial = 0; trial < trials; trial++) {
    const persona = getPersonaCells(scorer.cell, trial);
    const rows: TidyRow[] = [];
    scorer.forEachAnswer(answers, trial, (index, choice, part, position) => {
      const item = questionnaire.items[index]!;
      const { marker, label } = questions[index]!.options[choice]!;
      const own = scalesByItem[index]!;
      rows.push([
        ...arm,
        trial + 1,
        own.map(({ name }) => name).join('; '),
        index + 1,
        item.text,
        position + 1,
        Number(marker),
        label,
        getItemScore(item, choice),
        answers.attemptsAt(trial, part),
        !scorer.leftOut.includes(index) && own.some(({ scored }) => scored.has(trial)),
        ...extraColumns.map(({ getValue }) => getValue(answers, trial, part, position)),
        ...persona,
      ]);
    });
    yield* rows;
  }
}
