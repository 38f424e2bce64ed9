/** The options that several commands share, and the parsers of their values. */
import { InvalidArgumentError, Option } from 'commander';
import { LIMITS } from '../input/limits.ts';

export function createOption<Value>(
  flags: string,
  description: string,
  parse?: (text: string, previous: Value) => Value,
): Option {
  const option = new Option(flags, description);
  return parse ? option.argParser(parse) : option;
}

export const jsonOption = createOption('--json', 'print the result as JSON');
export const htmlOption = createOption('--html <file>', 'write the report as one HTML page');
export const svgOption = createOption('--svg <directory>', 'write each chart as SVG');
export const summaryOptions = [
  createOption('--junit <file>', 'write the expectations as JUnit XML'),
  createOption('--markdown <file>', 'write a summary as Markdown'),
];
export const controlsOption = createOption(
  '--controls <names>',
  'reversed, filler, cue, shuffled, sweep, recognition, interview, or all',
  parseList,
);
export const allowPathOption = createOption(
  '--allow-path <directory>',
  'let .persona files read from a directory outside the project',
  appendValue,
);
export const studyOptions = [
  createOption('--questionnaire <id or file>', "overrides the file's questionnaires", parseList),
  createOption('--trials <n or auto>', "overrides the file's trials", parseTrials),
  controlsOption,
  allowPathOption,
];
export const modelOption = createOption('--model <name>', "overrides the file's models", parseList);
export const baseUrlOption = createOption(
  '--base-url <url>',
  'an OpenAI-compatible server; its key is PERSONA_API_KEY',
);
export const costOptions = [
  createOption('--max-cost <usd>', 'stop, resumably, before the run costs more', parseDollars),
  createOption('--price <[model=]in,out>', 'US dollars a million tokens', appendValue),
];
export const runOptions = [
  baseUrlOption,
  createOption('--accept-server-change', 'resume although the same server has a new address'),
  createOption(
    '--concurrency <n>',
    'the most calls at once to a server',
    createIntegerParser(1, 4096),
  ),
  createOption('--separate-calls', 'make one call for each answer'),
  ...costOptions,
  createOption('--batch', "use OpenAI's Batch API, at half price"),
  createOption('--dry-run', 'show calls, tokens and cost, and call no model'),
  ...summaryOptions,
  jsonOption,
];
export const ratingOptions = [
  createOption(
    '--missing <codes>',
    'codes for no value, as -9 or age=99; write 99,9 as 99.9',
    parseList,
  ),
  createOption('--valid <codes>', 'real values that look like missing-value codes', parseList),
  createOption('--labels <labels>', 'ratings that are words, lowest first', parseList),
];

export const weightOption = createOption('--weight <column>', 'survey weights');
/** With no column, each is about the answers that the command analyses. */
export const kindOptions = [
  createOption('--nominal [columns]', 'the answers are categories with no order', parseList),
  createOption('--ordered [columns]', 'the codes are points of a scale', parseList),
];

/** Accepts both `a,b` and a repeated option. */
export function parseList(value: string, previous: string[] = []): string[] {
  const entries = value.split(',').map((entry) => entry.trim());
  return [...previous, ...entries.filter(Boolean)];
}

export function createIntegerParser(
  min: number,
  max = Infinity,
  alternative = '',
): (value: string) => number {
  return (value) => {
    const number = Number(value);
    if (/^\d+$/.test(value) && number >= min && number <= max) return number;
    const range = max === Infinity ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}${alternative}.`);
  };
}

function parseTrials(value: string): number | 'auto' {
  const parseCount = createIntegerParser(1, LIMITS.trials, ', or auto');
  return value.toLowerCase() === 'auto' ? 'auto' : parseCount(value);
}

function parseDollars(value: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(value)) return Number(value.replace('$', ''));
  throw new InvalidArgumentError('Give an amount in US dollars, such as 2.50.');
}

function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}
