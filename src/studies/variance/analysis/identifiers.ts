import { LIMITS } from '../../../input/limits.ts';
import { normalizeName } from '../../../input/suggest.ts';
import { isNumber } from '../../../tables/numbers.ts';
import type { Column } from '../../../tables/table.ts';
import { isQuantity, type Observations, type Variable } from './observations.ts';

const ID_NAME =
  /^(user|worker|annotator|rater|respondent|participant|subject|person|prolific|case|row|instance|item|text|post|hit|u)?id$/;
/** These are IDs only with many levels: "rater" may as well hold "expert" and "novice". */
const PERSON_NAME =
  /^(user|worker|annotator|rater|coder|labell?er|judge|respondent|participant|person|assignment|response|session)(id|no|num|number|code|name)?$/;
/** With fewer levels, a column can match the annotators one for one by accident. */
const MIN_LEVELS = 10;
/** An age or a state determines one other variable, such as a region, but rarely several. */
const MIN_DETERMINING = { levels: 60, otherVariables: 3 };

export type IdentifierReason =
  | 'annotator-column'
  | 'text-column'
  | 'name'
  | 'level-limit'
  | 'few-rows-per-level'
  | 'matches-annotators'
  | 'matches-texts'
  | 'determines-others';

export interface Identifier {
  column: string;
  reason: IdentifierReason;
  levelCount: number;
  rowCount: number;
  /** Every level is a number, so the column may be a quantity. */
  isNumeric: boolean;
}

/** An ID would attribute every difference between annotators or texts to the persona. */
export function findIdentifiers(observations: Observations): Identifier[] {
  return observations.variables.flatMap((variable) => {
    const reason = findIdentifierReason(variable, observations);
    if (!reason) return [];
    const levels = isQuantity(variable) ? [] : variable.values;
    return {
      column: variable.name,
      reason,
      levelCount: levels.length,
      rowCount: observations.keptRows.length,
      isNumeric: levels.every((value) => value === '' || isNumber(value)),
    };
  });
}

function findIdentifierReason(
  variable: Variable,
  { variables, text, annotator }: Observations,
): IdentifierReason | null {
  if (variable.name === annotator?.name) return 'annotator-column';
  if (variable.name === text?.name) return 'text-column';
  if (ID_NAME.test(normalizeName(variable.name))) return 'name';
  if (isQuantity(variable) || variable.values.length < MIN_LEVELS) return null;
  if (PERSON_NAME.test(normalizeName(variable.name))) return 'name';

  const levelCount = variable.values.length;
  if (levelCount > LIMITS.levelsOfVariable) return 'level-limit';
  if (levelCount > variable.codes.length / 2) return 'few-rows-per-level';
  const matchesColumn = (other: Column | null): boolean =>
    other?.values.length === levelCount && determinesVariable(variable, other);
  if (matchesColumn(annotator)) return 'matches-annotators';
  if (matchesColumn(text)) return 'matches-texts';
  return variables.length > MIN_DETERMINING.otherVariables && determinesOthers(variable, variables)
    ? 'determines-others'
    : null;
}

/** Whether the column has many levels, and each goes with one value of every other variable. */
export function determinesOthers(column: Column, variables: readonly Variable[]): boolean {
  return (
    column.values.length >= MIN_DETERMINING.levels &&
    variables.every((other) => other === column || determinesVariable(column, other))
  );
}

/** Whether rows with the same level of `column` always agree on `other`. */
export function determinesVariable({ values, codes }: Column, other: Variable): boolean {
  const cells = isQuantity(other) ? other.numbers : other.codes;
  const seen = new Float64Array(values.length).fill(NaN);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row]!;
    if (Number.isNaN(seen[code])) seen[code] = cells[row]!;
    else if (seen[code] !== cells[row]) return false;
  }
  return true;
}
