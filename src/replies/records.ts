/** Checks a reply's records against their fields. No value is converted or repaired. */
import { isRecord } from '../input/json.ts';
import type { Reading } from '../models/model.ts';
import {
  describeFieldType,
  type Field,
  type RecordFormat,
  type RecordValues,
} from '../models/records.ts';
import { normalizeText } from './clean.ts';
import { hasDisclaimer } from './refusal.ts';
import { parseEmbeddedJson } from './structured.ts';

/** `text` has no inline reasoning. A reason quotes no value, so that reasons can be counted. */
export function readRecords(text: string, { fields, perCall }: RecordFormat): Reading {
  const candidates = listCandidates(text, fields);
  if (!candidates) {
    return !text.includes('{') && hasDisclaimer(normalizeText(text).toLowerCase())
      ? { outcome: 'refused', choices: [], reason: 'The model declined to answer.' }
      : { outcome: 'unreadable', choices: [], reason: 'The reply is not valid JSON.' };
  }
  const checked = candidates.slice(0, perCall).map((candidate) => checkRecord(candidate, fields));
  const records = checked.filter((result) => typeof result !== 'string');
  const recordErrors = checked.filter((result) => typeof result === 'string');
  for (let index = checked.length; index < perCall; index++)
    recordErrors.push('The reply has too few records.');
  if (recordErrors.length === 0) return { outcome: 'valid', choices: [], records };
  const reason = [...new Set(recordErrors)].join(' ');
  return { outcome: 'unreadable', choices: [], reason, records, recordErrors };
}

/** Accepts one object, a list, or an object that wraps either. */
function listCandidates(text: string, fields: Field[]): unknown[] | undefined {
  const json = parseEmbeddedJson(text);
  if (json?.value === undefined) return undefined;
  let value: unknown;
  try {
    // `json.value` may have been repaired.
    value = JSON.parse(text.slice(json.start, json.end));
  } catch {
    return undefined;
  }
  const [entry, ...others] = isRecord(value) ? Object.entries(value) : [];
  const isWrapper =
    entry &&
    others.length === 0 &&
    typeof entry[1] === 'object' &&
    (entry[0] === 'records' || !fields.some(({ name }) => name === entry[0]));
  return [isWrapper ? entry[1] : value].flat();
}

/** The values, or the reason that the first invalid field gives. Other keys are ignored. */
function checkRecord(candidate: unknown, fields: Field[]): RecordValues | string {
  if (!isRecord(candidate)) return 'A record is not a JSON object.';
  for (const field of fields) {
    if (!Object.hasOwn(candidate, field.name) || candidate[field.name] === null)
      return `"${field.name}" is missing.`;
    if (!isValidValue(candidate[field.name], field))
      return `"${field.name}" is not ${describeFieldType(field)}.`;
  }
  return fields.map(({ name }) => candidate[name]) as RecordValues;
}

function isValidValue(value: unknown, field: Field): boolean {
  const { type, values, min = -Number.MAX_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER } = field;
  if (values) return values.some((allowed) => allowed === value);
  if (type === 'boolean') return typeof value === 'boolean';
  if (type === 'text') return typeof value === 'string' && value.trim() !== '';
  if (typeof value !== 'number' || value < min || value > max) return false;
  return type === 'number' || Number.isInteger(value);
}
