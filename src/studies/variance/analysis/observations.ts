import { InputError } from '../../../input/problem.ts';
import { getDeclaredKind } from '../../../tables/column-kind.ts';
import { encodeIds } from '../../../tables/ids.ts';
import { encodeLevels } from '../../../tables/levels.ts';
import { getMissingCodes } from '../../../tables/missing.ts';
import { parseColumnNumbers } from '../../../tables/numbers.ts';
import { parseCategories, parseRatings } from '../../../tables/ratings.ts';
import { parseWeights } from '../../../tables/weights.ts';
import { selectRows, type Column, type Table } from '../../../tables/table.ts';
import { formatQuantity } from '../../../report/format.ts';
import type { DroppedRows, VarianceOptions } from './findings.ts';
import { findUndeclaredCodes, type UndeclaredCodes } from '../../../tables/missing-codes.ts';

/** A persona variable: a column of levels, or of numbers. */
export type Variable = Column | Quantity;

export interface Quantity {
  name: string;
  numbers: Float64Array;
}

/** The rows that the model can use. Columns hold only the levels that occur in those rows. */
export interface Observations {
  /** If `isNominal`, its numbers only tell the categories apart. */
  rating: Quantity;
  isNominal: boolean;
  weight: Quantity | null;
  variables: Variable[];
  text: Column | null;
  annotator: Column | null;
  dropped: DroppedRows[];
  /** The index in the table of each row. */
  keptRows: Uint32Array;
  undeclaredCodes: UndeclaredCodes[];
  /** On how the texts and the annotators were told apart. */
  idNotes: string[];
}

export function readObservations(table: Table, options: VarianceOptions): Observations {
  const getColumn = (name: string): Column => table.column(name);
  const ratingColumn = getColumn(options.rating);
  const numeric = new Set(options.numeric?.map(getColumn));
  // To declare a column numeric is to name it as a persona variable.
  const persona = [...new Set([...options.persona.map(getColumn), ...numeric])];
  const textColumn = options.text === undefined ? null : getColumn(options.text);
  if (persona.length === 0)
    throw new InputError('Name at least one persona column.', { file: table.path });
  if (persona.includes(ratingColumn) || textColumn === ratingColumn) {
    const message = `"${ratingColumn.name}" is the rating, so it cannot also explain the rating.`;
    throw new InputError(message, { file: table.path });
  }

  if (options.weight !== undefined && textColumn) {
    const message =
      'Survey weights do not apply to a model with a random intercept. Leave out the weight or the text.';
    throw new InputError(message, { file: table.path });
  }

  const isNominal = getDeclaredKind(table, [ratingColumn], options) === 'nominal';
  const rating = {
    name: ratingColumn.name,
    numbers: (isNominal ? parseCategories : parseRatings)(table, [ratingColumn], options)[0]!,
  };
  const weight = readWeight(table, options.weight);
  const variables = persona.map((column): Variable => {
    const missing = getMissingCodes(table, column, options.missing);
    if (!numeric.has(column)) return encodeLevels(column, missing);
    return { name: column.name, numbers: parseColumnNumbers(table, column, missing) };
  });
  const textIds = textColumn && encodeIds(textColumn);
  const annotatorIds =
    options.annotator === undefined ? null : encodeIds(getColumn(options.annotator));
  const [text, annotator] = [textIds?.levels ?? null, annotatorIds?.levels ?? null];
  const idNotes = [textIds, annotatorIds].flatMap((ids) => ids?.note ?? []);

  // Labels state the scale, so each of them is a real value.
  const isScaleStated = isNominal || options.labels?.length;
  const quantities = [...(isScaleStated ? [] : [rating]), ...variables.filter(isQuantity)];
  const undeclaredCodes = quantities.flatMap(({ name, numbers }) =>
    findUndeclaredCodes(table, getColumn(name), numbers, options.valid),
  );

  const required = [rating, ...variables.filter(isQuantity), text, weight].filter(
    (own) => own !== null,
  );
  const { keptRows, dropped } = findCompleteRows(required, table.rowCount);
  const observations = {
    rating,
    isNominal,
    weight,
    variables,
    text,
    annotator,
    dropped,
    keptRows,
    undeclaredCodes,
    idNotes,
  };
  if (dropped.length === 0) return observations;
  return {
    ...observations,
    rating: selectNumbers(rating, keptRows),
    weight: weight && selectNumbers(weight, keptRows),
    variables: variables.map((variable) =>
      isQuantity(variable) ? selectNumbers(variable, keptRows) : selectRows(variable, keptRows),
    ),
    text: text && selectRows(text, keptRows),
    annotator: annotator && selectRows(annotator, keptRows),
  };
}

export function readWeight(table: Table, name: string | undefined): Quantity | null {
  if (name === undefined) return null;
  const column = table.column(name);
  return { name: column.name, numbers: parseWeights(table, column) };
}

export function isQuantity(variable: Variable): variable is Quantity {
  return 'numbers' in variable;
}

export function findCompleteRows(
  required: readonly Variable[],
  rows: number,
): { keptRows: Uint32Array; dropped: DroppedRows[] } {
  let keptRows = new Uint32Array(rows).map((_, row) => row);
  const dropped = [];
  for (const variable of required) {
    const emptyCode = isQuantity(variable) ? -1 : variable.values.indexOf('');
    const before = keptRows.length;
    let length = 0;
    for (let index = 0; index < before; index++) {
      const row = keptRows[index]!;
      const isMissing = isQuantity(variable)
        ? Number.isNaN(variable.numbers[row])
        : variable.codes[row] === emptyCode;
      if (!isMissing) keptRows[length++] = row;
    }
    keptRows = keptRows.subarray(0, length);
    if (length < before) dropped.push({ column: variable.name, rows: before - length });
  }
  return { keptRows, dropped };
}

/** For error messages and notes alike. */
export function describeDropped({ column, rows }: DroppedRows): string {
  return `Dropped ${formatQuantity(rows, 'row')} with no value in "${column}".`;
}

export function selectNumbers({ name, numbers }: Quantity, rows: Uint32Array): Quantity {
  return { name, numbers: new Float64Array(rows.length).map((_, index) => numbers[rows[index]!]!) };
}
