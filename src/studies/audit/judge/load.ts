import { loadModelName } from '../../common/load-models.ts';
import type { LoadContext } from '../../common/load-context.ts';
import type { AuditKeys } from '../study/schema.ts';
import type { ReplyFormat, ReplyReading } from '../study/study.ts';

/** `field` and `judge` imply `text`. Undefined if each model answers in its default format. */
export function getRequestedFormat({ reply }: AuditKeys): ReplyFormat | undefined {
  return reply?.format ?? ((reply?.field ?? reply?.judge) ? 'text' : undefined);
}

/** Undefined if the parser reads whole replies by itself. */
export async function loadReplyReading(
  keys: AuditKeys,
  context: LoadContext,
): Promise<Omit<ReplyReading, 'block'> | undefined> {
  const { field, judge, judgeConfig } = keys.reply ?? {};
  const { yaml, overrides, problems } = context;
  const ownModelNames = overrides.ownModelNames || undefined;
  if (getRequestedFormat(keys) !== 'text') {
    if (judge ?? judgeConfig) {
      const message = 'A judge reads replies in character only. Set "format: text", or remove it.';
      const place = yaml.getLocation(['reply', judge ? 'judge' : 'judgeConfig']);
      problems.push({ severity: 'error', message, place });
    }
    return field === undefined ? undefined : { field, ownModelNames };
  }
  return {
    field,
    judge: judge && (await loadModelName(judge, ['reply', 'judge'], context)),
    judgeSettings: judgeConfig,
    ownModelNames,
  };
}
