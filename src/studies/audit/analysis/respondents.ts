/** An audit's trials as a survey's respondents, to compare with people. */
import { InputError } from '../../../input/problem.ts';
import { isFormat1Table } from '../../../populations/population.ts';
import { listScoreColumns } from '../../../questionnaires/columns.ts';
import type { RespondentTable } from '../../common/kind.ts';
import { CONDITIONS, groupCells, type AuditRun, type Cell, type MainCondition } from './cells.ts';
import { analyzeComprehension, isMeasurable } from './comprehension.ts';
import { listVariableNames, toScalar } from './persona-groups.ts';
import { Scorer } from './scorer.ts';

const PERSONA_COLUMN = 'persona_number';

export function createAuditRespondentTables(run: AuditRun): RespondentTable[] {
  const cells = groupCells(run).filter(({ population }) => population);
  if (cells.length > 0)
    return cells.flatMap((cell) =>
      CONDITIONS.map((condition) => createRespondentTable(cell, condition)),
    );
  const message =
    'One persona\'s trials are not a sample of people. Add a "population" to the audit, and run it again.';
  throw new InputError(message, { file: run.directory });
}

/** `cell` must have a population. A total is empty unless every one of its items was answered. */
export function createRespondentTable(cell: Cell, condition: MainCondition): RespondentTable {
  const { model, variant, questionnaire } = cell;
  const population = cell.population!;
  const scorer = new Scorer(cell, []);
  const columns = listScoreColumns(questionnaire);
  const scores = columns.map(({ items }) => scorer.computeTotals(cell[condition], items));
  const ordered = columns.map(({ name }) => name);
  const variables = listVariableNames(population.personas).filter(
    (name) => ![...ordered, PERSONA_COLUMN].includes(name),
  );
  const hasFailedCheck = questionnaire.scales.some(
    (scale) => isMeasurable(analyzeComprehension(cell, scale)) === false,
  );
  // Two draws from distributions are two people even if they are alike. A table's row is one person.
  const isTable = population.keep !== undefined || isFormat1Table(population);
  return {
    name: [model, questionnaire.id, ...(variant === null ? [] : [variant]), condition].join(', '),
    columns: [...ordered, ...variables, PERSONA_COLUMN],
    rows: Array.from({ length: cell[condition].arm.trials }, (_, trial) => {
      const index = population.byTrial[trial]!;
      return [
        ...scores.map((own) => (Number.isNaN(own[trial]) ? null : own[trial]!)),
        ...variables.map((name) => toScalar(population.personas[index]![name])),
        index + 1,
      ];
    }),
    ordered,
    nominal: [],
    askedCounts: Object.fromEntries(ordered.map((name) => [name, cell[condition].arm.trials])),
    cluster: isTable ? PERSONA_COLUMN : undefined,
    unmeasuredReason: hasFailedCheck
      ? 'The model failed the comprehension check, so its answers measure nothing.'
      : undefined,
  };
}
