import { InputError } from '../input/problem.ts';
import { formatSuggestion } from '../input/suggest.ts';
import type { ModelAccess, TokenPrice } from '../models/access.ts';
import { parseControlNames } from '../studies/audit/study/study.ts';
import type { FileOptions } from '../workflows/study-file.ts';
import { printProblems } from './output.ts';

/** The options that override a file's own keys. */
export interface StudyOptions {
  model?: string[];
  baseUrl?: string;
  questionnaire?: string[];
  trials?: number | 'auto';
  controls?: string[];
  /** Also has the files given as arguments. */
  allowPath?: string[];
}

export function createFileOptions(options: StudyOptions): FileOptions {
  const overrides = {
    models: options.model,
    ownModelNames: options.baseUrl !== undefined,
    questionnaires: options.questionnaire,
    trials: options.trials,
    controls: options.controls && parseControlNames(options.controls),
  };
  return { overrides, allowedPaths: options.allowPath, onWarnings: printProblems };
}

export interface AccessOptions {
  baseUrl?: string;
  /** Each is `[MODEL=]INPUT,OUTPUT[,CACHED]`. */
  price?: string[];
}

export function createModelAccess(
  { baseUrl, price = [] }: AccessOptions,
  models: string[],
): ModelAccess {
  const prices = Object.fromEntries(price.flatMap((option) => parsePriceOption(option, models)));
  return { baseUrl, prices };
}

function parsePriceOption(option: string, models: string[]): [string, TokenPrice][] {
  const match = /^(?:(.+)=)?([\d.]+),([\d.]+)(?:,([\d.]+))?$/.exec(option);
  const [input = NaN, output = NaN, cachedInput = input] = (match?.slice(2) ?? [])
    .filter(Boolean)
    .map(Number);
  if (Number.isNaN(input + output + cachedInput)) {
    throw new InputError('Write --price as INPUT,OUTPUT in US dollars a million tokens: 0.15,0.60');
  }
  const model = match![1];
  if (model !== undefined && !models.includes(model)) {
    throw new InputError(
      `--price names "${model}", which is not run.${formatSuggestion(model, models)}`,
    );
  }
  return (model === undefined ? models : [model]).map((name) => [
    name,
    { input, output, cachedInput },
  ]);
}
