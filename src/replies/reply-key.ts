import { hash } from 'node:crypto';
import type { AnswerFormat } from '../models/model.ts';
import { extractUtterance } from './utterance.ts';

/** Equal for replies that say the same to the same questions, in any arm. Corrections store it. */
export function getReplyKey(text: string, { questions, field }: AnswerFormat): string {
  const content = JSON.stringify([questions, extractUtterance(text, field)]);
  return hash('sha256', content, 'buffer').toString('hex', 0, 12);
}
