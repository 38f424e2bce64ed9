import { InputError } from '../../input/problem.ts';
import { formatSuggestion, normalizeName } from '../../input/suggest.ts';
import type { Table } from '../../tables/table.ts';
import { parseScore } from '../options.ts';
import {
  checkItemCount,
  findMatchingColumn,
  getOptionalCell,
  type Draft,
  type ImportNotes,
} from './draft.ts';
import { selectScoredItems, type Field } from './fields.ts';

/** The headings of a downloaded data dictionary, and those of the API's export. */
const COLUMNS = {
  name: /^(variable\/)?fieldname$/,
  form: /^formname$/,
  section: /^sectionheader$/,
  type: /^fieldtype$/,
  label: /^fieldlabel$/,
  choices: /^(select)?choices/,
  branching: /^branchinglogic/,
  annotation: /^fieldannotation$/,
};
export const REDCAP_HINTS = Object.values(COLUMNS);
const REQUIRED = ['name', 'form', 'type', 'label', 'choices'] as const;
type Row = Record<keyof typeof COLUMNS, string>;

/** REDCap itself codes these types so. */
const FIXED_CHOICES = new Map([
  ['yesno', '1, Yes | 0, No'],
  ['truefalse', '1, True | 0, False'],
]);
const CHOICE_TYPES = ['radio', 'dropdown', ...FIXED_CHOICES.keys()];
const FIELD_REFERENCE = /\[(\w+)\]/g;

export function isRedcap(table: Table): boolean {
  return REDCAP_HINTS.filter((name) => findMatchingColumn(table, name)).length > 2;
}

export function readRedcap(
  table: Table,
  requestedForm: string | undefined,
  notes: ImportNotes,
): Draft {
  const all = readRows(table);
  const form = chooseForm(all, requestedForm, table.path);
  const rows = all.filter((row) => normalizeName(row.form) === normalizeName(form));
  const summed = findSummedFields(rows, notes);

  const fields: Field[] = [];
  let section = '';
  let description = '';
  for (const row of rows) {
    if (row.section) [section, description] = [row.section, ''];
    const reason = getOmissionReason(row, summed);
    if (row.type === 'descriptive') description = row.label;
    else if (reason) notes.addOmission(reason, row.name);
    else fields.push(createField(row, [section, description]));
  }
  checkItemCount(fields.length, table.path);
  return { name: form, items: selectScoredItems(fields, notes) };
}

function readRows(table: Table): Row[] {
  const missing = REQUIRED.find((key) => !findMatchingColumn(table, COLUMNS[key]));
  if (missing) {
    const message = `The data dictionary has no column for each field's ${missing}.`;
    throw new InputError(message, { file: table.path });
  }
  const columns = Object.entries(COLUMNS).map(
    ([key, name]) => [key, findMatchingColumn(table, name)] as const,
  );
  return Array.from({ length: table.rowCount }, (_, index) => {
    const row = Object.fromEntries(
      columns.map(([key, column]) => [key, getOptionalCell(column, index)]),
    ) as Row;
    return { ...row, name: row.name.toLowerCase(), type: normalizeName(row.type) };
  });
}

export function listForms(table: Table): string[] {
  return listFormsWithChoices(readRows(table));
}

function listFormsWithChoices(rows: Row[]): string[] {
  const forms = new Map<string, string>();
  for (const { form, type } of rows) {
    if (CHOICE_TYPES.includes(type) && !forms.has(normalizeName(form)))
      forms.set(normalizeName(form), form);
  }
  return [...forms.values()];
}

function chooseForm(rows: Row[], requestedForm: string | undefined, file: string): string {
  const names = listFormsWithChoices(rows);
  const form = names.find((name) =>
    requestedForm === undefined
      ? names.length === 1
      : normalizeName(name) === normalizeName(requestedForm),
  );
  if (form) return form;
  if (names.length === 0) throw new InputError('No form has a field with choices.', { file });
  const message =
    requestedForm === undefined
      ? `The dictionary has several forms with choices. Name one as "form": ${names.join(', ')}.`
      : `No form "${requestedForm}" has a field with choices.${formatSuggestion(requestedForm, names)}`;
  throw new InputError(message, { file });
}

/** If the form's only calculation is a plain sum, it says which fields are the items. */
function findSummedFields(rows: Row[], notes: ImportNotes): Set<string> | undefined {
  const choices = new Set(
    rows.filter(({ type }) => CHOICE_TYPES.includes(type)).map(({ name }) => name),
  );
  const scores = rows.filter(
    (row) =>
      row.type === 'calc' && findFieldReferences(row.choices).some((name) => choices.has(name)),
  );
  const formula = scores.length === 1 ? scores[0]!.choices : undefined;
  if (formula && /^(?:sum)?[\s+,()]*$/i.test(formula.replace(FIELD_REFERENCE, ''))) {
    return new Set(findFieldReferences(formula));
  }
  for (const { name } of scores) {
    notes.add('Formulas are not applied, so check these for reverse keys and sub-scales', name);
  }
  return undefined;
}

function getOmissionReason(row: Row, summed: Set<string> | undefined): string | undefined {
  if (row.type === 'calc') return 'calculated';
  if (!CHOICE_TYPES.includes(row.type)) return 'not a single choice';
  if (/@HIDDEN(?![-\w])|@HIDDEN-SURVEY/i.test(row.annotation)) return 'hidden';
  return summed?.has(row.name) === false ? "not in the form's own total" : undefined;
}

function createField({ name, type, label, choices, branching }: Row, headings: string[]): Field {
  return {
    name,
    text: label,
    headings,
    conditions: new Set(findFieldReferences(branching)).size,
    choices: (FIXED_CHOICES.get(type) ?? choices)
      .split('|')
      .filter((choice) => choice.trim())
      .map((choice) => {
        const [code, ...words] = choice.split(',');
        return { value: parseScore(code!), label: words.join(',') };
      }),
  };
}

function findFieldReferences(logic: string): string[] {
  return Array.from(logic.matchAll(FIELD_REFERENCE), (match) => match[1]!.toLowerCase());
}
