import type { SourceFile } from '../../input/problem.ts';
import { toList } from '../../studies/common/schema.ts';
import { getEntryName } from './edit.ts';
import { findStudyKind, readFrontMatter, getNestedValue } from './read.ts';

/** What the controls above the preview show. */
export interface Setup {
  models: string[];
  /** Null in a kind of study that has none. */
  questionnaires: string[] | null;
  /** Trials, or sampled ratings, with the keys that lead to the number. `word` stands for no number. */
  count: {
    label: string;
    keys: string[];
    value: number | null;
    word: string;
    /** The values that turn `auto` on and off, if the kind has it. */
    toggle?: Record<'on' | 'off', number | string>;
  };
}

/** Read from the YAML and not from the study, so that the controls can repair an invalid file. */
export function readSetup(file: SourceFile): Setup | null {
  const yaml = readFrontMatter(file);
  if (!yaml) return null;
  const { size, defaultQuestionnaires } = findStudyKind(file).editor;
  const names = (key: string, fallback: string[]): string[] =>
    toList(getNestedValue(yaml.value, key) ?? fallback).map(getEntryName);
  const { label, keys, fallback } = size;
  const typed = getNestedValue(yaml.value, ...keys) ?? fallback;
  const count = Number(typed);
  return {
    models: names('model', []),
    questionnaires: defaultQuestionnaires ? names('questionnaire', defaultQuestionnaires) : null,
    count: {
      label,
      keys,
      ...(size.allowsAuto && { toggle: { on: 'auto', off: fallback } }),
      value: Number.isFinite(count) ? count : null,
      word: getNestedValue(typed, 'auto') ? 'auto' : typeof typed === 'string' ? typed : '',
    },
  };
}
