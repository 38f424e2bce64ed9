import type { z } from 'zod';
import { LIMITS } from '../../input/limits.ts';
import {
  InputError,
  getErrorMessage,
  getSourceLocation,
  type SourceFile,
} from '../../input/problem.ts';
import { shortenText } from '../../tables/table.ts';
import { checkItemCount, type Draft, type ImportNotes } from './draft.ts';
import {
  itemSchema,
  resourceSchema,
  type Concept,
  type FhirItem,
  type Terminology,
} from './fhir-schema.ts';
import { selectScoredItems, type Field } from './fields.ts';

/** Of a run of display items, the last few are the instruction for what follows. */
const MAX_DISPLAY_ITEMS = 5;

export function readFhir(file: SourceFile, notes: ImportNotes): Draft {
  const fail = (message: string): never => {
    throw new InputError(message, { file: file.path });
  };
  const parseResource = <Schema extends z.ZodType>(
    schema: Schema,
    value: unknown,
    itemPath: string,
  ): z.output<Schema> => {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    const { path, message } = error.issues[0]!;
    return fail(`This is not valid FHIR at ${[itemPath, ...path].join('.')}. ${message}.`);
  };

  const resource = parseResource(resourceSchema, parseJson(file), 'Questionnaire');
  if (resource.resourceType !== 'Questionnaire') {
    fail(
      `This is a FHIR ${shortenText(resource.resourceType)}. Save the Questionnaire resource alone.`,
    );
  }
  const choices = new FhirChoices(resource.contained);
  const fields: Field[] = [];

  const visitItems = (
    children: unknown[],
    outer: string[],
    itemPath: string,
    depth: number,
  ): void => {
    if (depth > LIMITS.nesting) fail(`The items are nested more than ${LIMITS.nesting} deep.`);
    let displayed: string[] = [];
    let previous: FhirItem | undefined;
    children.forEach((child, index) => {
      const childPath = `${itemPath}.item.${index}`;
      const item = parseResource(itemSchema, child, childPath);
      if (item.type === 'display' && previous?.type !== 'display') displayed = [];
      const headings =
        item.type === 'display' ? outer : [...outer, ...displayed.slice(-MAX_DISPLAY_ITEMS)];
      if (item.type === 'display') displayed.push(item.text);
      else if (item.type !== 'group') fields.push(...createField(item, headings, choices, notes));
      checkItemCount(fields.length, file.path);
      visitItems(
        item.item,
        item.type === 'group' ? [...headings, item.text] : headings,
        childPath,
        depth + 1,
      );
      previous = item;
    });
  };
  visitItems(resource.item, [], 'Questionnaire', 0);

  const name = resource.title ?? resource.name;
  return { name, credit: resource.copyright, items: selectScoredItems(fields, notes) };
}

function createField(
  item: FhirItem,
  headings: string[],
  fhirChoices: FhirChoices,
  notes: ImportNotes,
): Field[] {
  const name = shortenText(item.text || (item.linkId ?? ''));
  const choices =
    getOmissionReason(item) ??
    fhirChoices.getChoices(item) ??
    'its value set is not contained in the file';
  if (typeof choices !== 'string') {
    return [{ name, text: item.text, headings, choices, conditions: item.enableWhen.length }];
  }
  notes.addOmission(choices, name);
  return [];
}

function getOmissionReason({ type, repeats, extension }: FhirItem): string | undefined {
  if (extension.some(({ url }) => url.endsWith('-calculatedExpression'))) return 'calculated';
  if (extension.some(({ url, valueBoolean }) => url.endsWith('-hidden') && valueBoolean)) {
    return 'hidden';
  }
  return repeats || !/choice|coding/.test(type) ? 'not a single choice' : undefined;
}

function parseJson(file: SourceFile): unknown {
  try {
    // Some exporters write null where FHIR leaves the key out.
    return JSON.parse(file.text, (_key, value: unknown) => value ?? undefined);
  } catch (error) {
    const start = Number(/position (\d+)/.exec(getErrorMessage(error))?.[1] ?? file.text.length);
    const place = getSourceLocation(file, { start, end: start });
    throw new InputError(
      `This is not valid JSON. ${getErrorMessage(error).replace(/\s+/g, ' ')}.`,
      place,
    );
  }
}

const SCORE_EXTENSION = /\/(?:(?:\w+-)?ordinalValue|itemWeight)$/;
const SCORE_PROPERTY = /^(?:ordinalValue|itemWeight|weight)$/;

/** Finds an item's choices and their scores, in the item itself or in what the file contains. */
class FhirChoices {
  private readonly byReference = new Map<string, Terminology>();
  private readonly byCode = new Map<string, Concept>();

  constructor(contained: Terminology[]) {
    for (const resource of contained) {
      if (resource.id) this.byReference.set(`#${resource.id}`, resource);
      if (resource.url) this.byReference.set(resource.url, resource);
      for (const concept of resource.concept ?? []) {
        this.byCode.set(`${resource.url}|${concept.code}`, concept);
      }
    }
  }

  /** Undefined if they are in a value set outside the file, which is never fetched. */
  getChoices({ answerOption, answerValueSet = '' }: FhirItem): Field['choices'] | undefined {
    if (answerOption) {
      return answerOption.map(({ valueCoding, valueString, valueInteger, extension }) => {
        const coded = valueCoding && this.createChoice(valueCoding);
        return {
          value: findScore({ extension, property: [] }) ?? coded?.value,
          label: coded?.label ?? valueString ?? String(valueInteger ?? ''),
        };
      });
    }
    const valueSet = this.byReference.get(answerValueSet.split('|')[0]!);
    if (!valueSet) return undefined;
    const composed = (valueSet.compose?.include ?? []).flatMap(({ system = '', concept }) =>
      (concept ?? this.byReference.get(system)?.concept ?? []).map((one) => ({ ...one, system })),
    );
    const listings = [valueSet.expansion?.contains ?? [], composed].map((concepts) =>
      concepts.map((concept) => this.createChoice(concept)),
    );
    return listings.find((choices) => choices.some(({ value }) => value !== undefined)) ?? [];
  }

  private createChoice(concept: Concept): Field['choices'][number] {
    const defined = this.byCode.get(`${concept.system}|${concept.code}`);
    return {
      value: findScore(concept) ?? (defined && findScore(defined)),
      label: concept.display ?? defined?.display ?? concept.code ?? '',
    };
  }
}

function findScore({ extension, property }: Concept): number | undefined {
  // An R4 expansion has no properties, and encodes one as an extension with a code and a value.
  const propertyExtension = extension
    .find((outer) => outer.extension.some(({ valueCode = '' }) => SCORE_PROPERTY.test(valueCode)))
    ?.extension.find(({ url }) => url.startsWith('value'));
  const score =
    extension.find(({ url }) => SCORE_EXTENSION.test(url)) ??
    property.find(({ code }) => SCORE_PROPERTY.test(code)) ??
    propertyExtension;
  return score?.valueDecimal ?? score?.valueInteger;
}
