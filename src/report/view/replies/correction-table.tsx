import type { VNode } from 'preact';
import type { ReplyAnswer } from '../../replies/source.ts';
import { NONE } from '../../format.ts';

export type CorrectionHandler = (position: number, answer: string | null | undefined) => void;

interface Props {
  answers: ReplyAnswer[];
  /** Absent where readings cannot be changed, as in the HTML export. */
  onCorrect?: CorrectionHandler;
}

const READERS = { parser: 'Parser', judge: 'Judge', user: 'You' };

/** The readings of a reply in character, each of which the user can change. */
export function CorrectionTable({ answers, onCorrect }: Props): VNode {
  return (
    <>
      {answers.map((answer, position) => {
        const { question, options, marker, readBy, judgeAnswer } = answer;
        const choices = [...options, { marker: null, label: 'No answer' }];
        return (
          <div class="correction" role="group" aria-label={question} key={position}>
            <div>{question}</div>
            {onCorrect ? (
              <div class="correction-options">
                {choices.map((option) => (
                  <button
                    key={option.marker}
                    class="button"
                    aria-pressed={readBy !== null && option.marker === marker}
                    onClick={() => onCorrect(position, option.marker)}
                  >
                    {option.label || option.marker}
                  </button>
                ))}
              </div>
            ) : (
              <strong>{answer.answer ?? (readBy ? 'No answer' : NONE)}</strong>
            )}
            <div class="aside">
              {readBy && `Read by: ${READERS[readBy]}.`}
              {judgeAnswer && readBy !== 'judge' && ` The judge read ${judgeAnswer}.`}{' '}
              {onCorrect && readBy === 'user' && (
                <button class="link" onClick={() => onCorrect(position, undefined)}>
                  Undo
                </button>
              )}
            </div>
          </div>
        );
      })}
      {onCorrect && (
        <p class="aside">
          Choose an option to correct or confirm a reading. It applies to every equal reply.
        </p>
      )}
    </>
  );
}
