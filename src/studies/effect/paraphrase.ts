import { InputError, type SourceFile } from '../../input/problem.ts';
import type { ArmAnswers } from '../../runs/answers.ts';
import type { Plan, PlannedArm, Prompt, Rounds } from '../../runs/plan.ts';
import type { Run } from '../../runs/run.ts';
import { getLatestStudy, type Study } from '../common/study.ts';

export const DEFAULT_PARAPHRASES = 5;
const MAX_REPLIES_PER_DRAFT = 4;
const PERSONA_BLOCK = /(\{\{~?#persona\s*~?\}\}\s*)([^]*?)(\s*\{\{~?\/persona\s*~?\}\})/g;
const TAG = /\{\{[^{}]*\}\}/g;
const INSTRUCTION =
  'Reword the text below so that it means exactly the same. Add nothing and leave nothing out. ' +
  'Copy every tag in double braces unchanged, each as often as it appears. Reply with the new text alone.';

/** What the run directory stores in place of a study. */
export interface ParaphraseSpec {
  kind: 'paraphrase';
  models: [string];
  seed: number;
  count: number;
  instruction: string;
  original: string;
}

/** A round asks for `replyCount` drafts that differ from the `drafts` accepted so far. */
interface Round {
  drafts: string[];
  replyCount: number;
}

/** The text that would be reworded. Throws an InputError, so call it before choosing a model. */
export function getPersonaText(study: Study): string {
  const { path, text } = study.template.file;
  const fail = (message: string): never => {
    throw new InputError(message, { file: path });
  };
  if (study.kind !== 'effect') fail('Paraphrases are for a study with a "dataset".');
  if (study.variants.length > 0)
    fail('The file has variants already. Remove them to draft new ones.');
  const blocks = [...text.slice(study.template.bodyStart).matchAll(PERSONA_BLOCK)];
  if (blocks.length !== 1)
    fail('To draft paraphrases, the file itself needs exactly one {{#persona}} block.');
  return blocks[0]![2]!;
}

export function createParaphraseSpec(study: Study, model: string, count: number): ParaphraseSpec {
  const original = getPersonaText(study);
  const { seed } = study;
  return { kind: 'paraphrase', models: [model], seed, count, instruction: INSTRUCTION, original };
}

/** Each prompt shows the drafts so far. A further round replaces the drafts that were dropped. */
export function createParaphrasePlan(spec: ParaphraseSpec): Plan {
  const { count } = spec;
  const createArms = (rounds: Round[]): PlannedArm[] =>
    rounds.map((round, index) => createRoundArm(spec, round, index + 1));
  const rounds: Rounds<unknown, Round> = {
    decideNext(arms, decisions) {
      const drafts = collectDrafts(spec, arms, decisions);
      const received = arms.flatMap(({ outcomes }) => Object.values(outcomes));
      const left = received.reduce((a, b) => a - b, MAX_REPLIES_PER_DRAFT * count);
      const replyCount = Math.min(count - drafts.length, left);
      return replyCount > 0 ? { drafts, replyCount } : undefined;
    },
    createArms,
    forecastArms: (decisions) => {
      const round = decisions.at(-1) ?? { drafts: [], replyCount: count };
      const rest = { ...round, replyCount: (MAX_REPLIES_PER_DRAFT - 1) * count };
      return { likely: createArms(decisions), max: createArms([...decisions, rest]) };
    },
  };
  const arms = [createRoundArm(spec, { drafts: [], replyCount: count }, 0)];
  return { seed: spec.seed, arms, rounds };
}

function createRoundArm(spec: ParaphraseSpec, round: Round, index: number): PlannedArm {
  const id = `paraphrase/${index}`;
  const createPrompt = (drafts: string[]): Prompt => {
    const earlier = drafts.map((draft) => `\n\nIt must differ from this wording:\n${draft}`);
    const content = `${spec.instruction}${earlier.join('')}\n\nText:\n${spec.original}`;
    return { messages: [{ role: 'user', content, marks: [] }], asks: [] };
  };
  return {
    arm: {
      id,
      label: `paraphrases, round ${index + 1}`,
      model: spec.models[0],
      settings: {},
      trials: 1,
      parts: round.replyCount,
      style: 'text',
      questions: [],
      probabilities: false,
      design: null,
    },
    variesByTrial: false,
    prompt: (_trial, part) => createPrompt([...round.drafts, ...Array<string>(part).fill('')]),
    dependency: {
      listInputs: (trial, length) =>
        Array.from({ length }, (_, part) => ({ arm: id, trial, part })),
      renderPrompt: (_trial, _part, replies) =>
        createPrompt(addDrafts(spec.original, round.drafts, replies)),
    },
  };
}

/** The drafts that the last decision stored, and those of the round that followed it. */
function collectDrafts(spec: ParaphraseSpec, arms: ArmAnswers[], decisions: Round[]): string[] {
  const answers = arms.at(-1)!;
  const replies = Array.from(
    { length: answers.arm.parts },
    (_, part) => answers.answerAt(0, part)?.text ?? [],
  );
  return addDrafts(spec.original, decisions.at(-1)?.drafts ?? [], replies.flat());
}

/** Drops the replies that change a tag, or that repeat the original or another draft. */
function addDrafts(original: string, earlier: string[], replies: string[]): string[] {
  const drafts = [...earlier];
  for (const draft of replies.map(unwrapReply)) {
    const words = normalizeWords(draft);
    const isNew = [original, ...drafts].every((other) => normalizeWords(other) !== words);
    if (isNew && getTagSignature(draft) === getTagSignature(original)) drafts.push(draft);
  }
  return drafts;
}

export interface DraftedFile {
  file: SourceFile;
  drafts: string[];
}

/** The file with a finished run's drafts as variants. Throws an InputError if there are none. */
export function insertParaphrases(
  study: Study,
  { manifest, arms }: Run<ParaphraseSpec>,
): DraftedFile {
  const spec = getLatestStudy(manifest);
  const { original } = spec;
  const drafts = collectDrafts(spec, arms, manifest.rounds!.decisions as Round[]);
  const { file, bodyStart } = study.template;
  if (drafts.length === 0) {
    const message =
      "No draft kept the persona's tags and changed its words. Try a larger model, or write {{#variant}} blocks yourself.";
    throw new InputError(message, { file: file.path });
  }

  const lineEnd = file.text.includes('\r\n') ? '\r\n' : '\n';
  // The tilde drops the line break before a block, so the original's prompt stays as it was.
  const variants = drafts
    .map((draft, index) => `\n{{~#variant "paraphrase-${index + 1}"}}${draft}{{/variant}}`)
    .join('')
    .replace(/\r?\n/g, lineEnd);
  const body = file.text
    .slice(bodyStart)
    .replace(
      PERSONA_BLOCK,
      (_, open: string, __, close: string) =>
        `${open}{{#variant "original"}}${original}{{/variant}}${variants}${close}`,
    );
  return { file: { path: file.path, text: file.text.slice(0, bodyStart) + body }, drafts };
}

/** Without reasoning, a code fence or quotes around it. */
function unwrapReply(reply: string): string {
  const text = reply.replace(/^[^]*<\/think>/, '').trim();
  return (
    /^```.*\n([^]*)```$/.exec(text)?.[1] ??
    /^["“]([^"]*)["”]$/.exec(text)?.[1] ??
    text
  ).trim();
}

function normalizeWords(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** Values may move, but blocks and roles must keep their order, and no stray brace may appear. */
function getTagSignature(text: string): string {
  const tags: string[] = text.match(TAG) ?? [];
  const structure = tags.filter((tag) => /^\{\{~?\s*([#/>^]|else\b|role\b)/.test(tag));
  return JSON.stringify([structure, tags.toSorted(), text.replace(TAG, '').match(/[{}\\]/g)]);
}
