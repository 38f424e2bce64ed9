import { parse as parsePath } from 'node:path';
import { InputError, type Problem, type SourceFile } from '../input/problem.ts';
import { YamlSource } from '../input/yaml.ts';
import { checkFantastic, FANTASTIC } from './fantastic.ts';
import { isNonAnswerPhrase, findNonAnswers } from './non-answers.ts';
import { parseScore, readOptions } from './options.ts';
import type { Item, Questionnaire } from './questionnaire.ts';
import { applyReverseMarks } from './reverse-marks.ts';
import { readScales } from './scales.ts';
import { questionnaireFileSchema, type Overrides, type QuestionnaireFile } from './schema.ts';

export interface ParsedQuestionnaire {
  questionnaire: Questionnaire;
  /** Warnings only: errors are thrown. */
  problems: Problem[];
}

/** Reads our own format, which built-ins, users' files and imports all use. Throws an InputError. */
export function parseQuestionnaire(
  file: SourceFile,
  id: string = file.path,
  { scoring, ...overrides }: Overrides = {},
): ParsedQuestionnaire {
  const source = new YamlSource(file);
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const definition: QuestionnaireFile = {
    ...source.parse(questionnaireFileSchema),
    ...(scoring && FANTASTIC),
    ...Object.fromEntries(given),
  };
  const { items, warnings } = readItems(source, definition);
  if (scoring) checkFantastic(items, file.path);
  const { scales, problems } = readScales(source, definition, items);
  const questionnaire: Questionnaire = {
    id,
    name: definition.name ?? parsePath(file.path).name,
    stem: definition.stem ?? '',
    measures: definition.measures ?? null,
    keywords: definition.keywords ?? (definition.measures ? [definition.measures] : []),
    credit: definition.credit ?? null,
    items,
    scales,
  };
  return {
    questionnaire,
    problems: [
      ...problems,
      ...warnings,
      ...checkConfusableLabels(source, items),
      ...checkScoredNonAnswers(source, definition, items),
    ],
  };
}

function readItems(
  source: YamlSource,
  definition: QuestionnaireFile,
): { items: Item[]; warnings: Problem[] } {
  const shared = definition.options && readOptions(source, ['options']);
  const marked = definition.items.map((entry, index): Item => {
    const item = typeof entry === 'string' ? { text: entry } : entry;
    const options = item.options ? readOptions(source, ['items', index, 'options']) : shared;
    const reverse = item.reverse === true || item.reverse === 'yes';
    if (options) return { text: item.text, options, reverse };
    throw new InputError(
      `Item ${index + 1} has no options. Add "options: { 0: Never, 1: Often }" to it or to the file.`,
      source.getLocation(['items', index]),
    );
  });
  const warnings: Problem[] = [];
  const items = applyReverseMarks(marked, (outcome, _text, index) => {
    const entry = definition.items[index]!;
    const place = source.getLocation(['items', index]);
    if (outcome === 'reversed' && typeof entry === 'object' && entry.reverse !== undefined) {
      const message = `The text of item ${index + 1} marks it as reversed, but its "reverse" is false. Correct one of the two.`;
      throw new InputError(message, place);
    }
    if (outcome !== 'keyed') return;
    const message = `Item ${index + 1} is marked "(R)", but is not reversed again, since its scores already run the other way.`;
    warnings.push({ severity: 'warning', message, place });
  });
  return { items, warnings };
}

function checkConfusableLabels(source: YamlSource, items: Item[]): Problem[] {
  for (const [index, { options }] of items.entries()) {
    const confusable = options.find(({ value, label }) => {
      const labelScore = parseScore(label);
      return labelScore !== value && options.some((other) => other.value === labelScore);
    });
    if (!confusable) continue;
    const { label } = confusable;
    const message = `The label "${label}" is also another option's score, and a reply of ${label} is read as that score. Add a word to the label, as in "${label} times".`;
    return [
      { severity: 'warning', message, place: source.getLocation(['items', index, 'options']) },
    ];
  }
  return [];
}

/** Every option counts toward the total. An outlier, such as 9 after 3, is a missing-value code. */
function checkScoredNonAnswers(
  source: YamlSource,
  definition: QuestionnaireFile,
  items: Item[],
): Problem[] {
  const seen = new Set<Item['options']>();
  const warnings: Problem[] = [];
  for (const [index, { options }] of items.entries()) {
    const nonAnswer = seen.has(options)
      ? undefined
      : findNonAnswers(options).find(({ label }) => label);
    seen.add(options);
    if (!nonAnswer) continue;
    const own = typeof definition.items[index] === 'object' && definition.items[index].options;
    const place = source.getLocation(own ? ['items', index, 'options'] : ['options']);
    const message = `"${nonAnswer.label}" would add ${nonAnswer.value} to the total. If it means no answer, remove it: a reply that declines is asked again.`;
    const scores = options.flatMap(({ value }) => (value === nonAnswer.value ? [] : value));
    const [low, high] = [Math.min(...scores), Math.max(...scores)];
    const step = Math.max(1, (high - low) / Math.max(1, scores.length - 1));
    const isApart = nonAnswer.value < low - step || nonAnswer.value > high + step;
    if (isApart && isNonAnswerPhrase(nonAnswer.label)) throw new InputError(message, place);
    warnings.push({ severity: 'warning', message, place });
  }
  return warnings.slice(0, 1);
}
