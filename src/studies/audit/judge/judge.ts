import { getDefaultReplyFormat } from '../../../models/local/catalog.ts';
import type { Settings } from '../../../models/model.ts';
import { LOCAL_PREFIX, splitModelName } from '../../../models/providers.ts';
import type { Item } from '../../../questionnaires/questionnaire.ts';
import { NO_ANSWER } from '../../../replies/judgment.ts';
import type { AuditStudy } from '../study/study.ts';
import type { JudgeFormat } from './prompt.ts';

export interface Judge {
  model: string;
  settings: Settings;
  format: JudgeFormat;
}

export function isBuiltInModel({ reply }: AuditStudy, model: string): boolean {
  return !reply?.ownModelNames && splitModelName(model).prefix === LOCAL_PREFIX;
}

/** The judge of `personaModel`'s replies. */
export function getJudge(study: AuditStudy, personaModel: string): Judge {
  const { judge: model = personaModel, judgeSettings } = study.reply ?? {};
  const isBuiltIn = isBuiltInModel(study, model);
  const { maxTokens, reasoningEffort } = study.settings;
  const settings: Settings = {
    // They bound the cost of this model's calls. The persona's sampling is no part of a reading.
    ...(model === personaModel && { maxTokens, reasoningEffort }),
    ...(isBuiltIn && { temperature: 0 }),
    ...judgeSettings,
  };
  const prefersLabels =
    isBuiltIn &&
    getDefaultReplyFormat(model) === 'label' &&
    study.questionnaires.every(({ items }) => items.every(hasUsableLabels));
  return {
    model,
    settings: JSON.parse(JSON.stringify(settings)) as Settings,
    format: prefersLabels ? 'label' : 'number',
  };
}

/** Whether a label tells each option from the others, and from no answer. */
function hasUsableLabels({ options }: Item): boolean {
  const labels = [...options.map(({ value, label }) => label || String(value)), NO_ANSWER.label];
  return new Set(labels.map((label) => label.toLowerCase())).size === labels.length;
}
