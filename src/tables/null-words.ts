import { normalizeLevel } from './levels.ts';
import type { Column } from './table.ts';

/** What R, pandas, SPSS, Excel and databases write in a cell that has no value. */
const NULL_WORDS =
  'NA NaN nan <NA> \\N NULL #NULL! #N/A #NV #DIV/0! #VALUE! #REF! #NAME? #NUM!'.split(' ');
/** The same as level keys, with what Stata and people write. */
const NO_VALUE_KEYS = new Set([
  '',
  ...NULL_WORDS.map(normalizeLevel),
  ...'n/a n.a. none . - -- – — ?'.split(' '),
]);
const WORLD_REGIONS = ['EU', 'EMEA', 'APAC', 'LATAM'];
const US_STATES =
  'AK AL AR AS AZ CA CO CT DC DE FL GA GU HI IA ID IL IN KS KY LA MA MD ME MI MN MO MP MS MT NC ND NE NH NJ NM NV NY OH OK OR PA PR RI SC SD TN TX UT VA VI VT WA WI WV WY'.split(
    ' ',
  );

/** For numbers and ratings only: as a category, "None" or "N/A" may be a real answer. */
export function isNullWord(value: string): boolean {
  return NO_VALUE_KEYS.has(normalizeLevel(value));
}

/** Empties the cells that hold a null marker, so that no prompt shows them. */
export function clearNullWords(column: Column): Column {
  const found = column.values.filter((value) => value.length < 8 && NULL_WORDS.includes(value));
  const words = found.filter((word) => word !== 'NA' || !isNaCode(column));
  if (words.length === 0) return column;

  const values: string[] = [];
  let empty: number | undefined;
  const newCode = column.values.map((value) =>
    value === '' || words.includes(value)
      ? (empty ??= values.push('') - 1)
      : values.push(value) - 1,
  );
  const merged = values.length < column.values.length;
  const codes = merged ? column.codes.map((code) => newCode[code]!) : column.codes;
  return { name: column.name, values, codes, typed: column };
}

/** Whether NA is North America (beside EU), Namibia (beside countries) or negative affect (beside PA). */
function isNaCode({ values }: Column): boolean {
  const others = values.filter((value) => value !== '' && !NULL_WORDS.includes(value));
  if (!others.every((value) => /^[A-Z]{2,5}$/.test(value))) return false;
  if (others.some((value) => WORLD_REGIONS.includes(value)) || others.join() === 'PA') return true;
  const countries = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  const isCountry = (value: string): boolean => value.length === 2 && !!countries.of(value);
  return (
    others.every(isCountry) && others.some((value) => value !== 'NO' && !US_STATES.includes(value))
  );
}
