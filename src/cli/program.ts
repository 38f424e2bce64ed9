import { statSync } from 'node:fs';
import { Command, type Option } from 'commander';
import { VERSION } from '../input/version.ts';
import { OUTCOMES } from '../models/model.ts';
import { READER_FILTERS } from '../report/replies/source.ts';
import type { ExitStatus } from './exit.ts';
import { matchOptions } from './match-options.ts';
import {
  allowPathOption,
  baseUrlOption,
  controlsOption,
  costOptions,
  createIntegerParser,
  createOption,
  htmlOption,
  jsonOption,
  kindOptions,
  modelOption,
  parseList,
  ratingOptions,
  runOptions,
  studyOptions,
  summaryOptions,
  svgOption,
  weightOption,
} from './options.ts';

type Action = (...parameters: never[]) => Promise<ExitStatus | void>;

/** Each command's code loads only when it runs, so that help is instant. */
export function createProgram(): Command {
  const persona = new Command('persona')
    .description('Find out whether an LLM persona prompt can be trusted.')
    .version(VERSION)
    .exitOverride()
    .addHelpText(
      'after',
      '\nExit status: 0 done, 1 an expectation was not met or nothing was measured, 2 bad input, 3 stopped early and can be resumed.',
    );
  const addCommand = (
    usage: string,
    summary: string,
    options: Option[],
    load: () => Promise<Action>,
  ): void => {
    const command = persona.command(usage).description(summary);
    for (const option of options) command.addOption(option);
    command.action(async (...parameters) => {
      if (options.includes(allowPathOption)) allowArguments(command);
      process.exitCode = (await (await load())(...(parameters as never[]))) ?? undefined;
    });
  };

  addCommand(
    'init [file]',
    'write a starter .persona file',
    [
      createOption(
        '--starter <name>',
        'public, patient, customer, candid, ratings or cohort',
      ).default('public'),
    ],
    async () => (await import('./commands/init.ts')).writeStarter,
  );
  addCommand(
    'check [files...]',
    'find the errors in .persona files',
    [allowPathOption, jsonOption],
    async () => (await import('./commands/check.ts')).checkFiles,
  );
  addCommand(
    'render [file]',
    'print the prompts that a run would send',
    [
      createOption('--item <n>', 'the item to show', createIntegerParser(1)).default(1),
      createOption('--trial <n>', 'the trial to show', createIntegerParser(1)).default(1),
      createOption('--all', 'show every call of the trial'),
      createOption('--check', 'show the prompts of the comprehension check'),
      ...studyOptions,
      jsonOption,
    ],
    async () => (await import('./commands/render.ts')).renderPrompts,
  );
  addCommand(
    'run [files...]',
    'run studies and report on them',
    [
      modelOption,
      ...studyOptions,
      createOption('--out <directory>', 'the run directory; one that exists is resumed'),
      ...runOptions,
    ],
    async () => (await import('./commands/run.ts')).runFiles,
  );
  addCommand(
    'resume <directory>',
    'continue a run that stopped early',
    runOptions,
    async () => (await import('./commands/resume.ts')).resumeRun,
  );
  addCommand(
    'explain <directory>',
    "add controls to an audit's run, to explain its shift",
    [controlsOption, ...runOptions],
    async () => (await import('./commands/resume.ts')).explainRun,
  );
  addCommand(
    'ablate [file]',
    'find the sentences of a prompt that cause its shift, score or drift',
    [
      createOption('--target <name>', 'shift, score or drift').default('shift'),
      modelOption,
      ...studyOptions.filter((option) => option !== controlsOption),
      createOption('--variant <name>', 'the variant to search; the default is the worst'),
      createOption('--scale <name>', 'the scale to search; the default is the worst'),
      createOption('--out <directory>', 'the run directory; one that exists is resumed'),
      ...runOptions,
    ],
    async () => (await import('./commands/ablate.ts')).ablateFile,
  );
  addCommand(
    'improve [file]',
    "search for the smallest edit that meets a file's expectations, or shrinks its shift",
    [
      createOption(
        '--writer <model>',
        "the model that proposes rewrites; the default is the study's first",
      ),
      createOption('--write', 'apply a confirmed fix to the files'),
      modelOption,
      ...studyOptions.filter((option) => option !== controlsOption),
      createOption('--out <directory>', 'the run directory; one that exists is resumed'),
      ...runOptions,
    ],
    async () => (await import('./commands/improve.ts')).improveFile,
  );
  addCommand(
    'judge <directory>',
    "have another model judge a run's replies, without asking the persona",
    [
      createOption('--model <name>', 'the judge').makeOptionMandatory(),
      createOption('--finish', 'also ask the persona for what an unfinished run lacks'),
      ...runOptions,
    ],
    async () => (await import('./commands/resume.ts')).judgeRun,
  );
  addCommand(
    'replies <directory>',
    "list a run's raw replies, and how each was read",
    [
      createOption('--outcome <outcome>', 'only replies with this outcome').choices(OUTCOMES),
      createOption('--model <name>', "only this model's replies"),
      createOption('--item <n>', 'only replies to this item', createIntegerParser(1)),
      createOption('--arm <text>', 'only arms whose label has this text, such as informed'),
      createOption('--search <text>', 'only replies that have this text'),
      createOption('--read-by <reader>', 'only replies read this way').choices(
        Object.keys(READER_FILTERS),
      ),
      createOption('--limit <n>', 'the most replies to list', createIntegerParser(0)),
      createOption(
        '--correct <id[:item]=answer>',
        "set a judged reply's answer: an option's number, or none",
        parseList,
      ),
      jsonOption,
    ],
    async () => (await import('./commands/replies.ts')).printReplies,
  );
  addCommand(
    'report <directory>',
    "show or export a run, or a .persona file's latest",
    [
      htmlOption,
      createOption('--csv <file>', 'write one row for each answer'),
      createOption('--summary <file>', "write an audit's summary table as CSV"),
      createOption('--toplines <file>', "write a dataset study's toplines and crosstabs as CSV"),
      svgOption,
      createOption('--methods <file>', 'write a methods section, with the exact prompts'),
      ...summaryOptions,
      allowPathOption,
      jsonOption,
    ],
    async () => (await import('./commands/report.ts')).reportRun,
  );
  addCommand(
    'transcript <directory>',
    "print a run's conversations",
    [
      createOption('--trial <n>', 'only this conversation', createIntegerParser(1)),
      createOption('--variant <name>', 'only this variant'),
      createOption('--model <name>', 'only this model'),
      jsonOption,
    ],
    async () => (await import('./commands/transcript.ts')).printTranscripts,
  );
  addCommand(
    'compare <before> <after>',
    'show how the prompt and the shift changed between two runs',
    [htmlOption, svgOption, jsonOption],
    async () => (await import('./commands/compare.ts')).printComparison,
  );
  addCommand(
    'variance <table>',
    "find how much of people's ratings their personas can explain",
    [
      createOption('--rating <column>', 'the ratings').makeOptionMandatory(),
      createOption('--persona <columns>', 'the persona variables', parseList).makeOptionMandatory(),
      createOption('--text <column>', 'what was rated; leave it out for a survey question'),
      createOption(
        '--numeric <columns>',
        'persona variables that are numbers, not categories',
        parseList,
      ),
      createOption('--annotator <column>', 'who rated; adds the chance level'),
      weightOption,
      ...ratingOptions,
      ...kindOptions,
      createOption('--seed <n>', 'for the shuffles of the chance level', createIntegerParser(0)),
      htmlOption,
      svgOption,
      jsonOption,
    ],
    async () => (await import('./commands/variance.ts')).printVariance,
  );
  addCommand(
    'score <table>',
    "score predictions that were made elsewhere against people's ratings",
    [
      createOption('--human <column>', "people's ratings").makeOptionMandatory(),
      createOption('--predicted <column>', 'the predictions').makeOptionMandatory(),
      weightOption,
      ...ratingOptions,
      ...kindOptions,
      htmlOption,
      svgOption,
      jsonOption,
    ],
    async () => (await import('./commands/score.ts')).printScore,
  );
  addCommand(
    'correct <table>',
    "correct a model's answers, in a table or a run, by a small human sample",
    [
      createOption('--human <column>', "people's answers; a row with none is unlabelled"),
      createOption('--predicted <column>', "the model's answers"),
      weightOption,
      createOption('--by <columns>', 'also estimate for each group', parseList),
      createOption(
        '--cluster <columns>',
        'one or two that make rows dependent, or none',
        parseList,
      ),
      createOption('--margin <n>', 'count the humans that this margin of error needs', Number),
      ...ratingOptions,
      ...kindOptions,
      createOption('--expect-margin <n>', 'exit with status 1 if the margin is wider', Number),
      createOption(
        '--expect-within <low,high>',
        'the same unless the interval lies in this range',
        (text) => parseList(text).map(Number),
      ),
      htmlOption,
      svgOption,
      createOption('--csv <file>', 'write one row for each estimate'),
      ...summaryOptions,
      jsonOption,
    ],
    async () => (await import('./commands/correct.ts')).printCorrection,
  );
  addCommand(
    'match <synthetic> <reference>',
    'find whether a table or a run looks like people: a table of them, or nhanes-2017-2018',
    matchOptions,
    async () => (await import('./commands/match.ts')).printMatch,
  );
  addCommand(
    'import <file>',
    'turn a table, a FHIR Questionnaire or a REDCap dictionary into a questionnaire file',
    [
      createOption('--desirable <end>', 'lower or higher: which scores look better'),
      createOption('--form <name>', 'the REDCap form'),
      createOption('--out <file>', 'the file to write, instead of standard output'),
    ],
    async () => (await import('./commands/import.ts')).importFile,
  );
  addCommand(
    'paraphrase <file>',
    "have a model draft other wordings of a dataset study's persona, into the file",
    [
      modelOption,
      baseUrlOption,
      createOption('--count <n>', 'how many to draft', createIntegerParser(1, 20)),
      ...costOptions,
      allowPathOption,
    ],
    async () => (await import('./commands/paraphrase.ts')).addParaphrases,
  );
  return persona;
}

/** A file that the user names may be a link to anywhere, unlike one found in a directory. */
function allowArguments(command: Command): void {
  const files = command.args.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const { allowPath = [] } = command.opts<{ allowPath?: string[] }>();
  command.setOptionValue('allowPath', [...allowPath, ...files]);
}
