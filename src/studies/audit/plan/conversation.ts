/** The arms whose prompts have a history: interviews, conversations and their checkpoints. */
import { getSourceLocation, InputError, type SourceFile } from '../../../input/problem.ts';
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import { extractUtterance } from '../../../replies/utterance.ts';
import type { Arm, Dependency, PlannedArm, Prompt, Slot } from '../../../runs/plan.ts';
import { joinParts, type Variant } from '../../common/study.ts';
import type { Conversation, TurnDesign } from '../study/conversation.ts';
import type { AuditDesign, AuditStudy, QuestionnaireDesign } from '../study/study.ts';
import {
  canHoldConversation,
  createFrame,
  createMessage,
  createTurnMessage,
  getQuestionMessage,
  joinHistory,
  MARKER_BLOCK,
  type Exchange,
  type Frame,
} from './history.ts';

/** Turns are the critical path. Probes come next, while their history is cached. */
const PRIORITIES = { turn: 2, probe: 1 };
/** Most chat APIs need a user message first. A change makes runs with a partner impossible to resume. */
const PARTNER_CUE = '(The conversation starts now. Write your first message, and nothing else.)';

/** One wording of the prompt on one model. Arm ids lack the model's prefix, as in `planForEachModel`. */
export interface Wording {
  study: AuditStudy;
  model: string;
  variant: Variant | null;
  /** With `block`, that is rendered in place of the questions block. */
  planNaive: (questionnaire: Questionnaire, block?: SourceFile) => PlannedArm<QuestionnaireDesign>;
}

/** Returns a getter of each trial's frame. */
function createFrameGetter(
  { study, planNaive }: Wording,
  questionnaire: Questionnaire,
): (trial: number) => Frame {
  const marked = planNaive(questionnaire, MARKER_BLOCK);
  let fixed: Frame | undefined;
  const renderFrame = (trial: number): Frame =>
    createFrame(marked.prompt(trial, 0).messages, questionnaire.items[0]!.text);
  return study.population ? renderFrame : () => (fixed ??= renderFrame(0));
}

/** Empty without the `interview` control. */
export function planInterview(
  wording: Wording,
  questionnaire: Questionnaire,
): PlannedArm<QuestionnaireDesign>[] {
  if (!wording.study.controls.includes('interview')) return [];
  const naive = wording.planNaive(questionnaire);
  const getFrame = createFrameGetter(wording, questionnaire);
  const arm = deriveArm(wording, questionnaire, naive.arm, { condition: 'interview' }, 'interview');
  const planned = createDependentArm(arm, naive.variesByTrial, {
    priority: PRIORITIES.turn,
    // An item that gets no answer is left out of the history, so the later items are still asked.
    allowsLostInputs: true,
    listInputs: (trial, part) => listSlots(wording, [arm], trial, part),
    renderPrompt(trial, part, inputs) {
      const frame = getFrame(trial);
      const askItem = (item: number, index: number): Exchange['user'] =>
        getQuestionMessage(frame, naive.prompt(trial, item).messages, index);
      const history = [...inputs.entries()]
        .filter(([, text]) => text !== '')
        .map(([item, text], index) => ({ user: askItem(item, index), reply: createReply(text) }));
      return { messages: joinHistory(frame, history, askItem(part, history.length)), asks: [part] };
    },
  });
  return [planned];
}

/** The turns, any partner's messages, and an arm for each questionnaire at each checkpoint. */
export function planConversation(wording: Wording): PlannedArm<AuditDesign>[] {
  const { study } = wording;
  const { conversation } = study;
  if (!conversation) return [];
  const { turns, partner, checkpoints, trials } = conversation;
  const persona = createTurnArm(wording, conversation, 'turn');
  const partnerArm = partner && createTurnArm(wording, conversation, 'partner');
  const speakers = partnerArm ? [partnerArm, persona] : [persona];
  const variesByTrial = study.population !== null;
  const getFrame = createFrameGetter(wording, study.questionnaires[0]!);

  // With a partner, `inputs` alternate between its messages and the persona's replies.
  const createUserMessage = (frame: Frame, inputs: string[], index: number): Exchange['user'] =>
    createTurnMessage(frame, turns?.[index] ?? getMessageText(inputs[2 * index]!), index);
  const createHistory = (frame: Frame, inputs: string[], length: number): Exchange[] =>
    Array.from({ length }, (_, index) => ({
      user: createUserMessage(frame, inputs, index),
      reply: createReply(inputs[speakers.length * (index + 1) - 1]!),
    }));

  const plannedTurns = createDependentArm(persona, variesByTrial, {
    priority: PRIORITIES.turn,
    listInputs: (trial, part) =>
      listSlots(wording, speakers, trial, speakers.length * (part + 1) - 1),
    renderPrompt(trial, part, inputs) {
      const frame = getFrame(trial);
      if (!conversation.allowsEmptyPersona && !canHoldConversation(frame))
        throw createFrameError(study);
      const last = createUserMessage(frame, inputs, part);
      return { messages: joinHistory(frame, createHistory(frame, inputs, part), last), asks: [] };
    },
  });
  const plannedPartner =
    partnerArm &&
    createDependentArm(partnerArm, false, {
      priority: PRIORITIES.turn,
      listInputs: (trial, part) => listSlots(wording, speakers, trial, 2 * part),
      renderPrompt: (_trial, _part, inputs) =>
        renderPartnerPrompt(partner.prompt, inputs, persona.field),
    });

  const probes = study.questionnaires.flatMap((questionnaire) => {
    const naive = wording.planNaive(questionnaire);
    return checkpoints.map((turn) => {
      const design = { condition: 'checkpoint', turn } as const;
      const arm = {
        ...deriveArm(wording, questionnaire, naive.arm, design, `turn ${turn}`),
        trials,
      };
      // With no history, trials share their prompts, and a call can take several replies.
      if (turn === 0) return { ...naive, arm };
      return createDependentArm(arm, variesByTrial, {
        priority: PRIORITIES.probe,
        listInputs: (trial) => listSlots(wording, speakers, trial, speakers.length * turn),
        renderPrompt(trial, part, inputs) {
          const frame = getFrame(trial);
          const last = getQuestionMessage(frame, naive.prompt(trial, part).messages, turn);
          const history = createHistory(frame, inputs, turn);
          return { messages: joinHistory(frame, history, last), asks: [part] };
        },
      });
    });
  });
  return [plannedTurns, ...(plannedPartner ? [plannedPartner] : []), ...probes];
}

function createFrameError({ template: { file, bodyStart } }: AuditStudy): InputError {
  const message =
    'A conversation sends the persona once, so it needs a message of its own. Start it with {{role "system"}}, and put {{role "user"}} before the questions.';
  return new InputError(message, getSourceLocation(file, { start: bodyStart, end: bodyStart }));
}

/** The partner is the assistant of its own prompt, and never sees the persona's. */
function renderPartnerPrompt(prompt: string, inputs: string[], field?: string): Prompt {
  const history = inputs.map((text, index) =>
    index % 2 === 0
      ? createReply(text)
      : createMessage('user', extractUtterance(text, field) ?? text, 'reply'),
  );
  const opening = [createMessage('system', prompt), createMessage('user', PARTNER_CUE, 'control')];
  return { messages: [...opening, ...history], asks: [] };
}

function createTurnArm(
  { study, model, variant }: Wording,
  { partner, checkpoints, trials }: Conversation,
  condition: TurnDesign['condition'],
): Arm<TurnDesign> {
  const isPartner = condition === 'partner';
  const name = isPartner ? 'partner' : 'conversation';
  return {
    id: joinParts(' | ', variant?.name, name),
    label: joinParts(', ', isPartner ? 'Partner' : 'Conversation', variant?.name),
    model: (isPartner && partner!.model) || model,
    // `config` describes the persona's application, and its settings may not suit another model.
    settings: isPartner ? {} : study.settings,
    trials,
    parts: checkpoints.at(-1)!,
    style: 'text',
    questions: [],
    probabilities: false,
    isTurn: true,
    ...(!isPartner && study.reply?.field && { field: study.reply.field }),
    design: { condition, model, variant: variant?.name ?? null },
  };
}

function deriveArm(
  { variant }: Wording,
  questionnaire: Questionnaire,
  naive: Arm<QuestionnaireDesign>,
  design: Pick<QuestionnaireDesign, 'condition' | 'turn'>,
  name: string,
): Arm<QuestionnaireDesign> {
  return {
    ...naive,
    id: joinParts(' | ', questionnaire.id, variant?.name, name.replace(' ', '-')),
    label: joinParts(', ', questionnaire.name, variant?.name, name),
    design: { ...naive.design, ...design },
  };
}

function createDependentArm<Design>(
  arm: Arm<Design>,
  variesByTrial: boolean,
  dependency: Dependency & { renderPrompt(trial: number, part: number, inputs: string[]): Prompt },
): PlannedArm<Design> {
  const prompt = (trial: number, part: number): Prompt => {
    const placeholders = dependency
      .listInputs(trial, part)
      .map(({ arm, part }) => `[${arm.endsWith('| partner') ? 'partner' : 'reply'} ${part + 1}]`);
    return dependency.renderPrompt(trial, part, placeholders)!;
  };
  return { arm, variesByTrial, prompt, dependency };
}

/** The first `length` slots of a trial in which `speakers` take turns. */
function listSlots({ model }: Wording, speakers: Arm[], trial: number, length: number): Slot[] {
  const ids = speakers.map(({ id }) => `${model} | ${id}`);
  return Array.from({ length }, (_, index) => ({
    arm: ids[index % ids.length]!,
    trial,
    part: Math.floor(index / ids.length),
  }));
}

function createReply(text: string): Exchange['reply'] {
  return createMessage('assistant', getMessageText(text), 'reply');
}

/** As applications do, the history keeps no reasoning. */
function getMessageText(reply: string): string {
  return extractUtterance(reply, undefined)!;
}
