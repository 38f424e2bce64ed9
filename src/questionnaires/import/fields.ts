import { decodeHTML } from 'entities/decode';
import { shortenText } from '../../tables/table.ts';
import type { Choice } from '../non-answers.ts';
import { getOptionsError, MAX_OPTIONS, parseScore } from '../options.ts';
import type { Option } from '../questionnaire.ts';
import { removeNonAnswers, type DraftItem, type ImportNotes } from './draft.ts';
import { REVERSE_MARK } from '../reverse-marks.ts';

/** A choice question of a FHIR or REDCap form, which may or may not belong in the total. */
export interface Field {
  /** What the notes call it. */
  name: string;
  text: string;
  /** The headings and instructions above it, outermost first. */
  headings: string[];
  choices: Choice[];
  /** How many conditions decide whether it is shown. */
  conditions: number;
}

const MAX_HEADING_LENGTH = 5000;
const TOTAL = /\b(?:total|sum|severity) score\b|^total\W*$/i;
const HOW_DIFFICULT = /\bhow difficult (?:have|has|did)\b.{0,200}\b(?:work|home)\b/i;
const INSTRUCTION = /[?？]|[.:…。]$|\b(?:you|your|how|please|past|last)\b/i;
const INSTRUMENT_TAG = / ?(?:\[[A-Z][^[\]]{0,40}\]|\([A-Z]{2,10}-?\d{1,3}\))$/;

/** The fields that can be scored and summed. Every other one gets a note. */
export function selectScoredItems(fields: Field[], notes: ImportNotes): DraftItem[] {
  const joinLabels = ({ choices }: Field): string => choices.map(({ label }) => label).join('|');
  return fields.flatMap((field, index) => {
    const text = stripMarkup(field.text);
    const hasUniqueLabels =
      index > 0 &&
      joinLabels(field) !== joinLabels(fields[index - 1]!) &&
      !fields.slice(index + 1, index + 2).some((next) => joinLabels(next) === joinLabels(field));
    // In another language, the closing question is known by following from many items.
    const isClosing = hasUniqueLabels && (HOW_DIFFICULT.test(text) || field.conditions > 3);
    const options = isClosing
      ? 'a closing question, which is not summed'
      : parseFieldOptions(field, notes);
    const result = !text ? 'it has no text' : TOTAL.test(text) ? 'a total' : options;
    if (typeof result === 'string') {
      notes.addOmission(result, field.name);
      return [];
    }
    if (field.conditions > 0) notes.add('Always asked, whatever their conditions', field.name);
    const stem = field.headings.flatMap((heading) => extractInstruction(heading, notes)).join(' ');
    return [{ text: stripInstrumentTag(text, notes), stem, options: result }];
  });
}

/** The options, or why the field has none that can be scored. */
function parseFieldOptions({ choices }: Field, notes: ImportNotes): Option[] | string {
  if (choices.length > MAX_OPTIONS) return `it has more than ${MAX_OPTIONS} options`;
  const plain = choices.map(({ value, label }) => ({ value, label: stripMarkup(label) }));
  const answers = removeNonAnswers(plain, notes);
  const options = answers.flatMap(({ value, label }) =>
    value === undefined ? [] : [{ value, label: stripScore(label, value) }],
  );
  if (options.length === 0 || options.length < answers.length) return 'its options have no scores';
  if (getOptionsError(options)) return 'it needs two or more options, each with a score of its own';
  return options;
}

/** The prompt shows the score itself, and the reversed control shows another. */
function stripScore(label: string, value: number): string {
  if (parseScore(label) === value) return '';
  const [, before, rest] = /^(-?\d+) ?[-–=.:)] ?(\p{L}.*)/u.exec(label) ?? [];
  if (Number(before) === value) return rest!;
  const after = / \((-?\d+)\)$/.exec(label);
  return after && Number(after[1]) === value ? label.slice(0, after.index) : label;
}

/** A heading that is only a title, such as "Anxiety", would give the purpose away. */
function extractInstruction(heading: string, notes: ImportNotes): string[] {
  if (heading.length > MAX_HEADING_LENGTH) {
    notes.addOmission(
      'too long for an instruction',
      shortenText(heading.slice(0, MAX_HEADING_LENGTH)),
    );
    return [];
  }
  const text = stripInstrumentTag(stripMarkup(heading), notes);
  if (INSTRUCTION.test(text)) return [text];
  if (text) notes.addOmission('a title, which could give the purpose away', shortenText(text));
  return [];
}

function stripInstrumentTag(text: string, notes: ImportNotes): string {
  const tag = INSTRUMENT_TAG.exec(text);
  if (!tag?.index || REVERSE_MARK.test(text)) return text;
  notes.addOmission('a suffix that names the instrument', tag[0].trim());
  return text.slice(0, tag.index);
}

function stripMarkup(html: string): string {
  const text = html
    .replace(/<\/?(?:br|p|div|li|h\d)\b[^<>]*>/gi, ' ')
    .replace(/<\/?[a-z][^<>]*>/gi, '');
  return decodeHTML(text).replace(/\s+/g, ' ').trim();
}
