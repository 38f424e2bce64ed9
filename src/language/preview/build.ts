import {
  getOptionLabel,
  type AnswerFormat,
  type Completion,
  type RawReply,
  type Request,
} from '../../models/model.ts';
import { estimatePromptTokens } from '../../models/tokens.ts';
import { mergeReadings } from '../../replies/judgment.ts';
import { readReply } from '../../replies/read-reply.ts';
import { getAnswerFormat, type Plan, type PlannedArm, type Prompt } from '../../runs/plan.ts';
import type { ArmView } from '../../studies/common/kind.ts';
import type { Study } from '../../studies/common/study.ts';
import { getStudyKind } from '../../studies/registry.ts';
import type { Choice, Preview, Selection, Stepper, TriedReply } from './preview.ts';

export interface PlannedStudy {
  study: Study;
  plan: Plan;
}

type ArmWithView = PlannedArm & { view: ArmView };

export function createPreview(planned: PlannedStudy, selection: Selection): Preview {
  const { choices, arms } = selectArms(planned, selection);
  const steppers = createSteppers(arms, selection);
  const { variables, loopVariables } = getStudyKind(planned.study).editor;
  const builtInVariables = Object.keys({ ...variables, ...loopVariables });
  const columns = arms.map((shown) => {
    const { messages } = getSelectedPrompt(shown, selection);
    const { title, explanation } = shown.view;
    return {
      title,
      explanation,
      messages,
      tokens: estimatePromptTokens(messages),
      builtInVariables,
    };
  });
  return { choices, steppers, columns };
}

/**
 * What "Try once" sends next for a column. A prompt with a history needs its earlier turns first, and
 * `inputs` has their replies so far. The model is null if the file names none.
 */
export function createPreviewRequest(
  source: PlannedStudy,
  selection: Selection,
  column: string,
  inputs: string[] = [],
): { model: string | null; request: Request; pendingInputCount: number } | null {
  const planned = selectArms(source, selection).arms.find(({ view }) => view.title === column);
  if (!planned) return null;
  const selected = { arm: planned.arm.id, ...clampSelection(planned, selection) };
  // A history lists every earlier turn, in the order in which they are played.
  const history = planned.arm.judgedArm
    ? []
    : (planned.dependency?.listInputs(selected.trial, selected.part) ?? []);
  const { arm, trial, part } = history[inputs.length] ?? selected;
  const next = source.plan.arms.find((each) => each.arm.id === arm)!;
  const prompt =
    history.length > 0
      ? next.dependency!.renderPrompt(trial, part, inputs)!
      : next.prompt(trial, part);
  return {
    // A partner may name a model while the persona has none.
    model: source.study.models.length > 0 ? next.arm.model : null,
    request: createTriedRequest(next, prompt),
    pendingInputCount: history.length - inputs.length,
  };
}

/** What a run would then send to the judge. Null if the parser reads `reply`, or nothing can. */
export function createJudgeRequest(
  source: PlannedStudy,
  selection: Selection,
  column: string,
  reply: RawReply,
): { model: string; request: Request } | null {
  const planned = selectArms(source, selection).arms.find(({ view }) => view.title === column);
  const judge = planned && source.plan.arms.find(({ arm }) => arm.judgedArm === planned.arm.id);
  if (!judge) return null;
  const { trial, part } = clampSelection(planned, selection);
  const reading = readReply(reply, getAnswerFormat(planned.arm, planned.prompt(trial, part).asks));
  if (reading.outcome !== 'valid' || !reading.choices.includes(null)) return null;
  const prompt = judge.dependency!.renderPrompt(trial, part, [reply.text])!;
  return { model: judge.arm.model, request: createTriedRequest(judge, prompt) };
}

function createTriedRequest({ arm }: PlannedArm, { messages, asks }: Prompt): Request {
  return {
    messages: messages.map(({ role, content }) => ({ role, content })),
    format: getAnswerFormat(arm, asks),
    settings: arm.settings,
    probabilities: arm.probabilities,
    // A fresh seed, so that trying again draws again.
    seeds: [crypto.randomUUID()],
  };
}

/** Narrows the arms down one choice after another, so that every option offered leads somewhere. */
function selectArms(
  { study, plan }: PlannedStudy,
  { chosen }: Selection,
): { choices: Choice[]; arms: ArmWithView[] } {
  let arms = plan.arms.map((planned): ArmWithView => {
    const view = getStudyKind(study).editor.describeArm(study, planned.arm);
    return {
      ...planned,
      view: { ...view, choices: { ...view.choices, Model: [planned.arm.model] } },
    };
  });
  const choices: Choice[] = [];
  for (const name of Object.keys(arms[0]!.view.choices)) {
    const options = [...new Set(arms.flatMap(({ view }) => view.choices[name]!))];
    const value = options.find((option) => option === chosen[name]) ?? options[0]!;
    if (options.length > 1) choices.push({ name, options, value });
    arms = arms.filter(
      ({ view }) => view.choices[name]!.length === 0 || view.choices[name]!.includes(value),
    );
  }
  return { choices, arms };
}

function createSteppers(arms: ArmWithView[], selection: Selection): Stepper[] {
  const counts = {
    part: Math.max(...arms.map(({ arm }) => arm.parts)),
    trial: Math.max(...arms.map(({ arm, variesByTrial }) => (variesByTrial ? arm.trials : 1))),
  };
  return (['part', 'trial'] as const)
    .map((key) => {
      const count = counts[key];
      return { key, name: arms[0]!.view[key], index: Math.min(selection[key], count - 1), count };
    })
    .filter(({ count }) => count > 1);
}

function clampSelection(
  { arm }: PlannedArm,
  { trial, part }: Selection,
): Record<'trial' | 'part', number> {
  return { trial: Math.min(trial, arm.trials - 1), part: Math.min(part, arm.parts - 1) };
}

function getSelectedPrompt(planned: PlannedArm, selection: Selection): Prompt {
  const { trial, part } = clampSelection(planned, selection);
  return planned.prompt(trial, part);
}

/** Reads a reply as a run would. `judge` has the answer to `createJudgeRequest`, if one was sent. */
export function parseTriedReply(
  model: string,
  completion: Completion,
  format: AnswerFormat,
  judge?: { model: string; request: Request; completion: Completion },
): TriedReply {
  const reply = completion.replies[0]!;
  const parsed = readReply(reply, format);
  const judged = judge && readReply(judge.completion.replies[0]!, judge.request.format);
  const { outcome, reason, choices } = judged
    ? mergeReadings(
        parsed,
        format.questions,
        judged.outcome === 'valid' ? judged.choices : undefined,
        undefined,
      )
    : parsed;
  const answers = format.questions.map(({ text, options }, index) => {
    const option = options[choices[index] ?? -1];
    if (!option) return { question: text, answer: null };
    const isLabel = ['label', 'text'].includes(format.style);
    return {
      question: text,
      answer: isLabel ? getOptionLabel(option) : `${option.marker} = ${option.label}`,
    };
  });
  return {
    model,
    text: reply.text || (reply.refusal ?? ''),
    reasoning: reply.reasoning,
    outcome,
    reason,
    constrained: completion.constrained ?? false,
    judge: judge?.model,
    answers,
  };
}
