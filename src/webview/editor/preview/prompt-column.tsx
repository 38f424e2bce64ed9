import type { ComponentChildren, JSX } from 'preact';
import type { Column, TriedReply } from '../../../language/preview/preview.ts';
import type { MarkedMessage } from '../../../persona/message.ts';
import { getPromptKey, type PreviewStore } from './store.ts';
import { Icon, IconButton } from './widgets.tsx';

export function PromptColumn(props: { column: Column; store: PreviewStore }): JSX.Element {
  const { column, store } = props;
  const attempt = store.attempts.get(column.title);
  return (
    <section class="column" aria-label={column.title}>
      <header>
        <h2>{column.title}</h2>
        <button
          class="flat"
          disabled={store.hasErrors}
          title={
            store.hasErrors
              ? 'Fix the errors first'
              : 'Send this prompt once, and see how the reply is read'
          }
          onClick={() => (attempt && !attempt.reply) || store.try(column)}
        >
          <Icon name="send" /> Try once
        </button>
        <p class="label">
          {column.explanation} · ~{column.tokens.toLocaleString('en')} tokens
        </p>
      </header>
      <div>
        {attempt && (
          <article class="message reply" aria-live="polite">
            <h3>
              {attempt.reply ? `Reply from ${attempt.reply.model}` : 'Waiting for the reply…'}
              <IconButton
                icon="close"
                label="Dismiss"
                onClick={() => store.dismiss(column.title)}
              />
            </h3>
            {attempt.reply ? <Reply reply={attempt.reply} /> : <vscode-progress-bar />}
            {attempt.prompt !== getPromptKey(column) && (
              <p class="label">This was asked with another prompt than the one below.</p>
            )}
          </article>
        )}
        {column.messages.map((message) => (
          <article class="message" data-role={message.role}>
            <h3>{message.role}</h3>
            <pre>{renderMarkedText(message, column)}</pre>
          </article>
        ))}
      </div>
    </section>
  );
}

function renderMarkedText(
  { content, marks }: MarkedMessage,
  { builtInVariables }: Column,
): ComponentChildren {
  const before = (index: number): number => marks[index - 1]?.end ?? 0;
  return [
    ...marks.flatMap(({ start, end, variable }, index) => [
      content.slice(before(index), start),
      <mark title={variable} class={builtInVariables.includes(variable) ? 'quiet' : undefined}>
        {content.slice(start, end)}
      </mark>,
    ]),
    content.slice(before(marks.length)),
  ];
}

function Reply({ reply }: { reply: TriedReply }): JSX.Element {
  const { text, reasoning, outcome, reason, constrained, judge, answers } = reply;
  const valid = outcome === 'valid';
  return (
    <>
      {reasoning && (
        <details>
          <summary class="label">Reasoning</summary>
          <pre>{reasoning}</pre>
        </details>
      )}
      <pre>{text}</pre>
      <p class="reading">
        <Icon name={valid ? 'pass' : 'warning'} />{' '}
        {valid && answers.length === 1 ? `Read as ${answers[0]!.answer}` : `Read as ${outcome}`}
        {judge && ` by the judge, ${judge}`}. {reason}{' '}
        {!valid && (judge ? 'A run would count it as lost.' : 'A run would ask again.')}
        {constrained && 'This model is held to valid answers.'}
      </p>
      {answers.length > 1 && answers.some(({ answer }) => answer !== null) && (
        <ol class="answers">
          {answers.map(({ question, answer }) => (
            <li title={question}>{answer ?? <span class="label">no answer</span>}</li>
          ))}
        </ol>
      )}
    </>
  );
}
