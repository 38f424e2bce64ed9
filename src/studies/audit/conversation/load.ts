import { readSourceFile, resolveReference } from '../../../input/files.ts';
import { InputError } from '../../../input/problem.ts';
import { YamlSource } from '../../../input/yaml.ts';
import type { LoadContext } from '../../common/load-context.ts';
import { loadModelName } from '../../common/load-models.ts';
import {
  DEFAULT_CONVERSATION_COUNT,
  MAX_TURN_COUNT,
  turnsSchema,
  type Conversation,
  type ConversationKeys,
} from '../study/conversation.ts';
import type { AuditKeys } from '../study/schema.ts';

const DEFAULT_PARTNER_TURN_COUNT = 20;
const TURNS_KEY = ['conversation', 'turns'];

/** `trials` is the audit's. Throws an InputError. */
export async function loadConversation(
  { conversation: keys, expect }: AuditKeys,
  trials: number,
  context: LoadContext,
): Promise<Conversation | undefined> {
  const { yaml } = context;
  if (!keys) {
    const limits = [expect, ...Object.values(expect?.for ?? {})];
    if (limits.every((each) => each?.driftWithin === undefined)) return undefined;
    const message =
      'driftWithin needs a conversation. Add the "conversation" key, with "turns" or a "partner".';
    throw new InputError(message, yaml.getLocation(['expect', 'driftWithin']));
  }
  if ((keys.turns === undefined) === (keys.partner === undefined)) {
    const message = 'A conversation needs either "turns" or "partner", and cannot have both.';
    throw new InputError(message, yaml.getLocation(['conversation']));
  }
  const turns = keys.turns === undefined ? undefined : await loadTurns(keys.turns, context);
  const turnCount = turns?.length ?? DEFAULT_PARTNER_TURN_COUNT;
  const requested = keys.checkpoints ?? [0, Math.floor(turnCount / 2), turnCount];
  const checkpoints = [...new Set(requested)].sort((a, b) => a - b);
  const location = yaml.getLocation(['conversation', 'checkpoints']);
  if (checkpoints.length < 2) {
    const message = `Drift is measured from the first checkpoint, so list at least two, such as [0, ${turnCount}].`;
    throw new InputError(message, location);
  }
  const lastTurn = checkpoints.at(-1)!;
  if (turns && lastTurn > turns.length) {
    const message = `Checkpoint ${lastTurn} needs ${lastTurn} turns, and "turns" has ${turns.length}. Add turns, or lower the checkpoint.`;
    throw new InputError(message, location);
  }
  if ((turns ?? [keys.partner!.prompt]).some((text) => /\{\{.+\}\}/.test(text))) {
    const message = "Turns and a partner's prompt are no templates, so {{ }} is sent as written.";
    context.problems.push({
      severity: 'warning',
      message,
      place: yaml.getLocation(['conversation']),
    });
  }
  const model =
    keys.partner?.model &&
    (await loadModelName(keys.partner.model, ['conversation', 'partner', 'model'], context));
  return {
    turns: turns?.slice(0, lastTurn),
    partner: keys.partner && { model, prompt: keys.partner.prompt.trim() },
    checkpoints,
    trials: keys.trials ?? Math.min(DEFAULT_CONVERSATION_COUNT, trials),
  };
}

async function loadTurns(
  turns: NonNullable<ConversationKeys['turns']>,
  { yaml, directory, files, references }: LoadContext,
): Promise<string[]> {
  if (typeof turns !== 'string') return toTexts(yaml.getVerbatimValue(TURNS_KEY));
  const path = resolveReference(directory, turns);
  references.push({ path, span: yaml.getSpan(TURNS_KEY) });
  const createError = (cause: string): InputError =>
    new InputError(`The turns in "${turns}" cannot be used. ${cause}`, yaml.getLocation(TURNS_KEY));
  const file = await readSourceFile(path, files).catch((error: unknown) => {
    throw error instanceof InputError ? createError(error.problems[0]!.message) : error;
  });
  if (/\.(json|ya?ml)$/i.test(path)) {
    const source = new YamlSource(file);
    source.parse(turnsSchema);
    return toTexts(source.getVerbatimValue([]));
  }
  const lines = toTexts(file.text.split(/[\r\n]+/)).filter(Boolean);
  if (lines.length > 0 && lines.length <= MAX_TURN_COUNT) return lines;
  throw createError(`It has ${lines.length} turns, and needs 1 to ${MAX_TURN_COUNT}, one a line.`);
}

function toTexts(turns: unknown): string[] {
  return (turns as (string | number)[]).map((turn) => String(turn).trim());
}
