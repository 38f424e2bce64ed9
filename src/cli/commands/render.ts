import { InputError } from '../../input/problem.ts';
import { DEFAULT_LOCAL_MODEL } from '../../models/local/catalog.ts';
import type { Message } from '../../persona/message.ts';
import type { PlannedArm } from '../../runs/plan.ts';
import { deduplicateBy, type Study } from '../../studies/common/study.ts';
import { planStudy } from '../../studies/registry.ts';
import { requireStudy } from '../../workflows/study-file.ts';
import { printResult, printJson } from '../output.ts';
import { createFileOptions, type StudyOptions } from '../overrides.ts';
import { findOnlyPersonaFile } from '../persona-files.ts';

interface RenderOptions extends StudyOptions {
  item: number;
  trial: number;
  all?: boolean;
  /** Show the comprehension check in place of the study's own arms. */
  check?: boolean;
  json?: boolean;
}

interface RenderedPrompt {
  arm: string;
  trial: number;
  call: number;
  calls: number;
  messages: Message[];
}

export async function renderPrompts(
  file: string | undefined,
  options: RenderOptions,
): Promise<void> {
  const study = await requireStudy(await findOnlyPersonaFile(file), createFileOptions(options));
  const arms = selectArms(study, options);
  const { item, trial, all, json } = options;
  const prompts = arms.flatMap((planned) => {
    const { parts, trials } = planned.arm;
    if (trial > trials) return [];
    const allParts = Array.from({ length: parts }, (_, part) => part);
    const selected = all
      ? allParts
      : parts === 1
        ? [0]
        : findPartsWithItem(planned, allParts, options);
    return selected.map((part) => renderPrompt(planned, trial, part));
  });
  if (prompts.length === 0) throw new InputError(`The study has no trial ${trial}.`);
  if (!all && arms.every(({ arm }) => item > arm.questions.length)) {
    throw new InputError(`The study has no item ${item}.`);
  }
  if (json) return printJson({ prompts });
  printResult(prompts.map(formatPrompt).join('\n\n'));
}

/** Each distinct arm once: models get the same prompts, unless their reply formats differ. */
function selectArms(study: Study, { check = false, baseUrl }: RenderOptions): PlannedArm[] {
  const models = study.models.length > 0 || baseUrl ? study.models : [DEFAULT_LOCAL_MODEL];
  const arms = planStudy({ ...study, models }).arms.filter(
    ({ arm }) => ((arm.design as { condition?: string }).condition === 'check') === check,
  );
  return deduplicateBy(arms, ({ arm }) => `${arm.id.slice(arm.model.length)} ${arm.style}`);
}

function findPartsWithItem(
  planned: PlannedArm,
  parts: number[],
  { item, trial }: RenderOptions,
): number[] {
  if (planned.arm.isTurn) return [Math.min(item, parts.length) - 1];
  const part = parts.find((one) => planned.prompt(trial - 1, one).asks.includes(item - 1));
  return part === undefined ? [] : [part];
}

function renderPrompt(planned: PlannedArm, trial: number, part: number): RenderedPrompt {
  const { messages } = planned.prompt(trial - 1, part);
  return {
    arm: planned.arm.label,
    trial,
    call: part + 1,
    calls: planned.arm.parts,
    messages: messages.map(({ role, content }) => ({ role, content })),
  };
}

function formatPrompt({ arm, call, calls, messages }: RenderedPrompt): string {
  const heading = `=== ${arm}${calls > 1 ? ` (call ${call} of ${calls})` : ''} ===`;
  // Indented, so that no line of a message can be mistaken for a role.
  const lines = messages.map(
    ({ role, content }) => `${role}:\n${content.replace(/^(?=.)/gm, '  ')}`,
  );
  return [heading, ...lines].join('\n');
}
