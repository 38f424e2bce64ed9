/** Which of a table's rows are not independent: those of one rater, text or household. */
import { InputError } from '../../input/problem.ts';
import { MIN_LABELLED } from '../../stats/prediction-powered.ts';
import { encodeIds } from '../../tables/ids.ts';
import { readTable } from '../../tables/read-table.ts';
import { formatQuotedList, selectRows, type Column, type Table } from '../../tables/table.ts';
import {
  findRepeatedPersonColumn,
  findTextColumn,
  isCandidateName,
} from '../variance/analysis/persons.ts';

const NO_CLUSTERS = 'none';

/** The names in the option `cluster` that are columns. Throws an InputError. */
export function listClusterNames(cluster: string | readonly string[] = []): string[] {
  const names = [cluster].flat().filter((name) => name !== NO_CLUSTERS);
  if (names.length > 2)
    throw new InputError('"cluster" takes one column, or two that are crossed.');
  return names;
}

/** The columns that `cluster` names or, without it, those of repeated raters and texts. */
export async function readClusterColumns(
  table: Table,
  keptRows: Uint32Array,
  cluster?: string | readonly string[],
): Promise<{ clusters: Column[]; notes: string[] }> {
  if (cluster !== undefined) {
    const clusters = listClusterNames(cluster).map((name) => {
      const column = selectRows(encodeIds(table.column(name)).levels, keptRows);
      const index = column.codes.indexOf(column.values.indexOf(''));
      if (index < 0) return column;
      const message = 'The cell is empty, but each row needs a cluster.';
      throw table.errorAt(table.column(name), keptRows[index]!, message);
    });
    return { clusters, notes: [] };
  }

  // The columns that are in use hold answers or groups, whatever their names.
  const names = table.columnNames.filter(
    (name) => isCandidateName(name) && !table.findColumn(name),
  );
  if (names.length === 0) return { clusters: [], notes: [] };
  const wider = await readTable(table.path, undefined, {
    columns: [...table.columns.map(({ name }) => name), ...names],
  });
  if (wider.rowCount !== table.rowCount) return { clusters: [], notes: [] };
  const candidates = names.map((name) => selectRows(wider.column(name), keptRows));
  // A few texts are a survey's fixed questions, and no sample.
  const texts = candidates.filter(({ values }) => values.length >= MIN_LABELLED);
  const clusters = [findRepeatedPersonColumn(candidates), findTextColumn(texts)].filter(
    (column) => column !== null,
  );
  const note = `Rows that share a value of ${formatQuotedList(clusters.map(({ name }) => name))} count as dependent. If they are not, add --cluster ${NO_CLUSTERS}.`;
  return { clusters, notes: clusters.length > 0 ? [note] : [] };
}
