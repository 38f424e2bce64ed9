import type { Message } from '../../../persona/message.ts';
import { extractUtterance } from '../../../replies/utterance.ts';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { listWordings } from '../../common/variants.ts';
import { isTurnDesign, type TurnDesign } from '../study/conversation.ts';
import type { AuditDesign, AuditStudy } from '../study/study.ts';
import type { AuditRun } from './cells.ts';

export interface Transcript {
  model: string;
  variant: string | null;
  /** From 1. */
  trial: number;
  /** The user's and the persona's messages in turn, as far as they got. The prompt is not included. */
  messages: Message[];
}

export function isTurnArm(answers: ArmAnswers<AuditDesign>): answers is ArmAnswers<TurnDesign> {
  return isTurnDesign(answers.arm.design);
}

/** Every conversation that has a reply. */
export function listTranscripts({ arms, manifest }: AuditRun): Transcript[] {
  const groups = Map.groupBy(arms.filter(isTurnArm), ({ arm: { design } }) =>
    JSON.stringify([design.model, design.variant]),
  );
  return [...groups.values()].flatMap((group) => {
    const { turn = [], partner } = Object.groupBy(group, ({ arm }) => arm.design.condition);
    return turn.flatMap((persona) => {
      const { design, trials, parts } = persona.arm;
      const { study } = manifest.revisions.findLast(({ study }) => hasConversation(study, design))!;
      const getUserText = (trial: number, part: number): string | undefined =>
        study.conversation?.turns?.[part] ?? getReplyText(partner?.[0], trial, part);
      return Array.from({ length: trials }, (_, trial): Transcript => {
        const messages: Message[] = [];
        for (let part = 0; part < parts; part++) {
          const reply = getReplyText(persona, trial, part);
          if (reply === undefined) break;
          messages.push(
            { role: 'user', content: getUserText(trial, part) ?? '' },
            { role: 'assistant', content: reply },
          );
        }
        return { model: design.model, variant: design.variant, trial: trial + 1, messages };
      }).filter(({ messages }) => messages.length > 0);
    });
  });
}

function hasConversation(study: AuditStudy, { model, variant }: TurnDesign): boolean {
  const hasVariant = listWordings(study).some((wording) => (wording?.name ?? null) === variant);
  return !!study.conversation && study.models.includes(model) && hasVariant;
}

function getReplyText(
  answers: ArmAnswers | undefined,
  trial: number,
  part: number,
): string | undefined {
  const text = answers?.getInputText(trial, part) ?? answers?.answerAt(trial, part)?.text;
  return text && extractUtterance(text, undefined);
}
