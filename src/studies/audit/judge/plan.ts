/** The judge's arms: one dependent slot for each slot of an arm that replies in character. */
import { hash } from 'node:crypto';
import { addNoAnswerOption } from '../../../replies/judgment.ts';
import { readReply } from '../../../replies/read-reply.ts';
import { extractUtterance } from '../../../replies/utterance.ts';
import { getAnswerFormat, type PlannedArm, type Prompt } from '../../../runs/plan.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import type { AuditStudy, CheckDesign, JudgeDesign, QuestionnaireDesign } from '../study/study.ts';
import { getJudge, isBuiltInModel, type Judge } from './judge.ts';
import { renderJudgePrompt } from './prompt.ts';

/** The judge also reads one parsed reply in `interval`, among an arm's first `maxTrials` trials. */
const AGREEMENT_SAMPLE = { interval: 10, maxTrials: 500 };
/** For the estimate: most speech is not a plain statement of an option. */
const LIKELY_JUDGED_SHARE = 0.8;
const REPLY_PLACEHOLDER = "(the persona's reply)";

/**
 * Applies the study's `reply` to planned arms that have their models and final ids, and appends a
 * judge arm for each that answers questions in the `text` style. Judge arms among `arms` are made
 * anew, so it can be applied again after arms were filtered or renamed.
 */
export function addJudgeArms<Design extends { condition: string }>(
  study: AuditStudy,
  arms: PlannedArm<Design | JudgeDesign>[],
): PlannedArm<Design | JudgeDesign>[] {
  if (!study.reply) return arms;
  const { field } = study.reply;
  const judgeArms: PlannedArm<JudgeDesign>[] = [];
  const ownArms = arms.flatMap((planned): PlannedArm<Design | JudgeDesign>[] => {
    const { style, questions, design } = planned.arm;
    if (design.condition === 'judge') return [];
    if (design.condition === 'check') {
      return study.replyFormat === 'text' ? [assignCheck(study, planned)] : [planned];
    }
    // The built-in model is constrained to a bare number or label, which has no field.
    const isConstrained = style !== 'text' && isBuiltInModel(study, planned.arm.model);
    if (questions.length === 0 || isConstrained) return [planned];
    const isJudged = style === 'text' && !design.condition.startsWith('recognition');
    const arm = { ...planned.arm, ...(field && { field }), ...(isJudged && { isJudged }) };
    if (isJudged) judgeArms.push(planJudgeArm(study, { ...planned, arm }));
    return [{ ...planned, arm }];
  });
  return [...ownArms, ...judgeArms];
}

/** The judge takes the comprehension check in the place of the model whose replies it reads. */
function assignCheck<Design>(study: AuditStudy, planned: PlannedArm<Design>): PlannedArm<Design> {
  const { id, model, label, questions, design } = planned.arm;
  const { personaModel, itemsPerCall } = design as CheckDesign;
  if (personaModel !== undefined) return planned;
  const judge = getJudge(study, model);
  const arm = {
    ...planned.arm,
    id: `${id} | ${getJudgeId(judge)}`,
    label: `${label}, judge`,
    model: judge.model,
    role: `check ${model} ${itemsPerCall} ${hashJson(questions)}`,
    design: { ...design, personaModel: model },
  };
  return { ...planned, arm };
}

function planJudgeArm(study: AuditStudy, source: PlannedArm): PlannedArm<JudgeDesign> {
  const { id, label, model, trials, parts, questions, field } = source.arm;
  const judge = getJudge(study, model);
  const asksByPart: number[][] = [];
  const getAsks = (trial: number, part: number): number[] =>
    source.variesByTrial
      ? source.prompt(trial, part).asks
      : (asksByPart[part] ??= source.prompt(0, part).asks);
  const renderPrompt = (asks: number[], utterance: string): Prompt => {
    const asked = asks.map((index) => questions[index]!);
    return { messages: renderJudgePrompt(asked, utterance, judge.format), asks };
  };
  return {
    arm: {
      id: `${id} | ${getJudgeId(judge)}`,
      label: `${label}, judge`,
      model: judge.model,
      settings: judge.settings,
      trials,
      parts,
      style: judge.format,
      questions: questions.map(addNoAnswerOption),
      probabilities: false,
      sharesPrompts: true,
      judgedArm: id,
      role: `judge ${id}`,
      design: { condition: 'judge', judgedDesign: source.arm.design as QuestionnaireDesign },
    },
    variesByTrial: source.variesByTrial,
    prompt: (trial, part) => renderPrompt(getAsks(trial, part), REPLY_PLACEHOLDER),
    dependency: {
      listInputs: (trial, part) => [{ arm: id, trial, part }],
      renderPrompt(trial, part, [text = '']) {
        const asks = getAsks(trial, part);
        const { choices } = readReply({ text }, getAnswerFormat(source.arm, asks));
        const isNeeded = choices.includes(null) || isInAgreementSample(study.seed, id, trial, part);
        return isNeeded ? renderPrompt(asks, extractUtterance(text, field) ?? '') : undefined;
      },
      likelyShare: LIKELY_JUDGED_SHARE,
    },
  };
}

/** A systematic sample with a seeded start, so that more trials only add to it. */
function isInAgreementSample(seed: number, armId: string, trial: number, part: number): boolean {
  const { interval, maxTrials } = AGREEMENT_SAMPLE;
  if (trial >= maxTrials) return false;
  const start = Math.floor(createSeededRandom(seed, 'agreement', armId, part)() * interval);
  return trial % interval === start;
}

function getJudgeId({ model, settings, format }: Judge): string {
  return `judge ${model} ${hashJson([settings, format])}`;
}

function hashJson(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 8);
}
