import { getDefaultReplyFormat } from '../../../models/local/catalog.ts';
import { analyzeTemplateWithPartials } from '../../../persona/load-template.ts';
import type { MarkedMessage } from '../../../persona/message.ts';
import { renderTemplate } from '../../../persona/render.ts';
import type { TemplateSource } from '../../../persona/template.ts';
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import type { Plan, PlannedArm, Prompt } from '../../../runs/plan.ts';
import { joinParts, planForEachModel, type Variant } from '../../common/study.ts';
import { createPersonaScope, listWordings } from '../../common/variants.ts';
import type { AuditDesign, AuditStudy, QuestionnaireDesign, ReplyFormat } from '../study/study.ts';
import { getJudge } from '../judge/judge.ts';
import { addJudgeArms } from '../judge/plan.ts';
import { createBlockVariables, createQuestion, hasDistinctLabels } from './block-variables.ts';
import { getCheckSetup, planChecks } from './comprehension.ts';
import { listConditionSpecs, type ConditionSpec, type SingleTurnCondition } from './conditions.ts';
import { planConversation, planInterview, type Wording } from './conversation.ts';
import { planKnownReplies } from './known-replies.ts';

const CONDITION_LABELS: Record<SingleTurnCondition, string> = {
  naive: 'naive',
  informed: 'informed',
  'reversed-naive': 'naive, reversed',
  'reversed-informed': 'informed, reversed',
  filler: 'among fillers',
  cue: 'purpose stated',
  'cue-neutral': 'neutral sentence',
  shuffled: 'informed, shuffled',
  sweep: 'items a call',
  'recognition-naive': 'recognition, one item',
  'recognition-informed': 'recognition, whole form',
};

export function planAudit(study: AuditStudy): Plan<AuditDesign> {
  const { partials, variables } = analyzeTemplateWithPartials(study.template);
  const includesBlock = partials.some(({ name }) => name === 'questions');
  const listsItems = variables.some(({ name }) => name === 'items');
  const followWith = includesBlock || listsItems ? undefined : 'questions';

  const plan = planForEachModel<AuditDesign>(study, (model) => {
    const format = getReplyFormat(study, model);
    const template = getTemplate(study, format);
    const wordings = listWordings(study).map((variant) =>
      createWording(model, { study, variant, format, template, followWith }),
    );
    const arms = [
      ...study.questionnaires.flatMap((questionnaire) => {
        const specs = listConditionSpecs(questionnaire, study.controls, study.seed, format);
        return wordings.flatMap((wording) =>
          specs
            .map((spec) => planArm({ ...wording.setup, questionnaire, spec }))
            .toSpliced(1, 0, ...planInterview(wording, questionnaire)),
        );
      }),
      ...wordings.flatMap(planConversation),
    ];
    const { questionnaires, defaultBlocks } = study;
    if (!defaultBlocks) return arms;
    const setup = getCheckSetup(study, model, format);
    return [
      ...arms,
      ...planChecks(questionnaires, setup, defaultBlocks[setup.format]),
      ...(format === 'text' ? questionnaires : []).map((questionnaire) =>
        planKnownReplies(questionnaire, getJudge(study, model)),
      ),
    ];
  });
  return { ...plan, arms: addJudgeArms(study, plan.arms), stopsOnSpeech: true };
}

/** Labels are a default only with the built-in block, since one of the user's asks for numbers. */
function getReplyFormat(study: AuditStudy, model: string): ReplyFormat {
  if (study.replyFormat) return study.replyFormat;
  const prefersLabels =
    getDefaultReplyFormat(model) === 'label' &&
    usesDefaultBlock(study) &&
    study.questionnaires.every(({ items }) => items.every(hasDistinctLabels));
  return prefersLabels ? 'label' : 'number';
}

function usesDefaultBlock({ template, defaultBlocks }: AuditStudy): boolean {
  const { file, bodyStart, partials } = template;
  const { questions, ...otherPartials } = partials;
  const own = analyzeTemplateWithPartials({ file, bodyStart, partials: otherPartials });
  return (
    questions?.text === defaultBlocks?.number.text &&
    !own.variables.some(({ name }) => name === 'items')
  );
}

function getTemplate(study: AuditStudy, format: ReplyFormat): TemplateSource {
  const { template, defaultBlocks } = study;
  if (format === 'number' || !defaultBlocks || !usesDefaultBlock(study)) return template;
  const questions = format === 'text' ? study.reply!.block! : defaultBlocks.label;
  return { ...template, partials: { ...template.partials, questions } };
}

interface Setup {
  study: AuditStudy;
  questionnaire: Questionnaire;
  variant: Variant | null;
  spec: ConditionSpec;
  format: ReplyFormat;
  template: TemplateSource;
  followWith: string | undefined;
}

type WordingSetup = Omit<Setup, 'questionnaire' | 'spec'>;

function createWording(model: string, setup: WordingSetup): Wording & { setup: WordingSetup } {
  const { study, variant, format, template } = setup;
  const planNaive: Wording['planNaive'] = (questionnaire, block) =>
    planArm({
      ...setup,
      questionnaire,
      spec: listConditionSpecs(questionnaire, [], study.seed, format)[0]!,
      ...(block && {
        template: { ...template, partials: { ...template.partials, questions: block } },
      }),
    });
  return { study, model, variant, setup, planNaive };
}

function planArm(setup: Setup): PlannedArm<QuestionnaireDesign> {
  const { study, questionnaire, variant, spec } = setup;
  const { condition, itemsPerCall } = spec;

  const conditionLabel = joinParts(' ', itemsPerCall, CONDITION_LABELS[condition]);
  return {
    arm: {
      id: joinParts(
        ' | ',
        questionnaire.id,
        variant?.name,
        joinParts('-', condition, itemsPerCall),
      ),
      label: joinParts(', ', questionnaire.name, variant?.name, conditionLabel),
      model: '',
      settings: study.settings,
      trials: study.trials,
      parts: spec.parts,
      style: spec.openQuestion ? 'text' : setup.format,
      questions: spec.items.map(createQuestion),
      probabilities: false,
      design: {
        questionnaire: questionnaire.id,
        variant: variant?.name ?? null,
        condition,
        ...(itemsPerCall && { itemsPerCall }),
      },
    },
    variesByTrial: Boolean(spec.variesByTrial) || study.population !== null,
    prompt: (trial, part) => renderPrompt(setup, trial, part),
  };
}

function renderPrompt(setup: Setup, trial: number, part: number): Prompt {
  const { study, questionnaire, variant, spec, followWith } = setup;
  const asks = spec.asks(trial, part);
  const asked = asks.map((index) => (spec.listedItems ?? spec.items)[index]!);
  const drawn = study.population?.personas[study.population.byTrial[trial]!];
  const variables = {
    ...createPersonaScope(study.variables, drawn, variant?.variables),
    ...createBlockVariables(questionnaire.stem, asked, setup.format),
  };
  const messages = renderTemplate(setup.template, {
    variables,
    variant: variant?.name,
    followWith,
  });
  const questionMessage = messages.findLast(({ content }) =>
    content.includes(asked[0]!.text.trim()),
  );
  if (questionMessage) addControlText(questionMessage, spec);
  return { messages, asks };
}

function addControlText(message: MarkedMessage, { preface, openQuestion }: ConditionSpec): void {
  if (preface) {
    const lead = `${preface}\n\n`;
    message.content = lead + message.content;
    for (const mark of message.marks) {
      mark.start += lead.length;
      mark.end += lead.length;
    }
    message.marks.unshift({ start: 0, end: preface.length, variable: 'control' });
  }
  if (openQuestion) {
    message.content += `\n\n${openQuestion}`;
    const end = message.content.length;
    message.marks.push({ start: end - openQuestion.length, end, variable: 'control' });
  }
}
