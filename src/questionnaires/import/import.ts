import { parse as parsePath } from 'node:path';
import { decodeText, disk, type FileSource } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { readTable } from '../../tables/read-table.ts';
import { shortenText, type Table } from '../../tables/table.ts';
import { isFhir, isTable, readQuestionnaireBytes } from '../file-kind.ts';
import type { Desirable } from '../questionnaire.ts';
import { applyReverseMarks, MARK_OUTCOMES } from '../reverse-marks.ts';
import { ImportNotes, type Draft, type DraftItem } from './draft.ts';
import { readFhir } from './fhir.ts';
import { PLAIN_TABLE_HINTS, readPlainTable } from './plain-table.ts';
import { isRedcap, listForms, readRedcap, REDCAP_HINTS } from './redcap.ts';
import { writeYaml } from './write.ts';

interface ImportOptions {
  files?: FileSource;
  /** No source but a plain table says this, and it is never guessed. */
  desirable?: Desirable;
  /** Which form of a REDCap data dictionary. */
  form?: string;
}

interface ImportResult {
  /** A questionnaire file in our format. */
  yaml: string;
  items: number;
  /** What was left out or changed, a sentence for each cause. */
  notes: string[];
  /** If true, the YAML cannot be used until "desirable" is added. */
  lacksDesirable: boolean;
}

/** Reads a plain table, a FHIR R4 Questionnaire or a REDCap data dictionary. Throws an InputError. */
export async function importQuestionnaire(
  path: string,
  { files = disk, desirable, form }: ImportOptions = {},
): Promise<ImportResult> {
  const found = new ImportNotes();
  const read = await readDraft(await readQuestionnaireBytes(path, files), path, form, found);
  const draft = { ...read, items: normalizeWording(read.items, found) };
  const notes = found.formatMessages();
  const items = draft.items.length;
  if (items === 0) {
    const message = ['No item has scored options, and scores are never made up.', ...notes].join(
      ' ',
    );
    throw new InputError(message, { file: path });
  }
  const named = { ...draft, name: draft.name ?? parsePath(path).name };
  const yaml = writeYaml(named, desirable, notes, path);
  return {
    yaml,
    items,
    notes,
    lacksDesirable: !desirable && !draft.items.some((item) => item.desirable),
  };
}

/** The forms of a REDCap data dictionary that have choices. Empty for any other kind of file. */
export async function listRedcapForms(path: string, files: FileSource = disk): Promise<string[]> {
  const table = await readTableIfAny(await readQuestionnaireBytes(path, files), path);
  return table && isRedcap(table) ? listForms(table) : [];
}

async function readTableIfAny(bytes: Uint8Array, path: string): Promise<Table | undefined> {
  if (!isTable(path)) return undefined;
  const hints = [...PLAIN_TABLE_HINTS, ...REDCAP_HINTS];
  return readTable(path, { read: () => Promise.resolve(bytes) }, { hints });
}

async function readDraft(
  bytes: Uint8Array,
  path: string,
  form: string | undefined,
  notes: ImportNotes,
): Promise<Draft> {
  const table = await readTableIfAny(bytes, path);
  if (table && isRedcap(table)) return readRedcap(table, form, notes);
  if (form !== undefined) {
    throw new InputError('"form" is for REDCap data dictionaries, and this is not one.', {
      file: path,
    });
  }
  if (table) return readPlainTable(table, notes);
  const file = { path, text: decodeText(bytes, path) };
  if (isFhir(file.text)) return readFhir(file, notes);
  const message = 'This is not a table, a FHIR Questionnaire in JSON or a REDCap data dictionary.';
  throw new InputError(message, { file: path });
}

const ITEM_NUMBER = /^(?:([A-Z]{1,10})[-_ ]?\d{0,3}[-_ ]?)?\d{1,3}[a-z]?[.):] /;

/** Removes item numbers and reverse marks, which the respondent must not see. */
function normalizeWording(items: DraftItem[], notes: ImportNotes): DraftItem[] {
  return applyReverseMarks(stripItemNumbers(items), (outcome, text) =>
    notes.add(MARK_OUTCOMES[outcome], shortenText(text)),
  );
}

function stripItemNumbers(items: DraftItem[]): DraftItem[] {
  const starts = items.map(({ text }) => ITEM_NUMBER.exec(text));
  // "PHQ-1:" is a number beside "PHQ-2:", but "COVID-19:" is in no series.
  const numbers = starts.map((start) => {
    const [number = '', letters = ''] = start ?? [];
    const inSeries = starts.some((other) => other?.[1] === letters && other[0] !== number);
    return letters.length < 2 || inSeries ? number : '';
  });
  if (numbers.filter(Boolean).length <= items.length / 2) return items;
  return items.map((item, index) => ({ ...item, text: item.text.slice(numbers[index]!.length) }));
}
