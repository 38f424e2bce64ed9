import {
  autocompletion,
  insertCompletionText,
  snippetCompletion,
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { closeLintPanel, type Diagnostic as Mark } from '@codemirror/lint';
import type { Extension, Text } from '@codemirror/state';
import { hoverTooltip, type EditorView, type Tooltip } from '@codemirror/view';
import snippets from '../../../../snippets/persona.json';
import { toSpan, toPosition, type Position } from '../../../language/positions.ts';
import { splitSections } from '../../../language/sections.ts';
import { findTemplateCursor } from '../../../language/template-cursor.ts';
import type { Diagnostic, Hover, Suggestion } from '../../../language/types.ts';
import type { Answers } from '../protocol.ts';

export type Ask = <Question extends keyof Answers>(
  question: Question,
  position: Position,
) => Promise<Answers[Question]>;

const SNIPPETS = Object.values(snippets).map(({ prefix, description, body }) =>
  snippetCompletion(body.join('\n'), { label: prefix, detail: description, type: 'snippet' }),
);

const ICONS: Record<string, string> = {
  key: 'symbol-property',
  value: 'symbol-enum-member',
  file: 'symbol-file',
  directory: 'symbol-folder',
  variable: 'symbol-variable',
  partial: 'symbol-function',
  helper: 'symbol-keyword',
  snippet: 'symbol-snippet',
};

/** Completion and hover, answered by the same service as in the text editor. */
export function createAssistanceExtensions(ask: Ask): Extension {
  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    const { state, pos, explicit } = context;
    const text = state.doc.toString();
    // Most keystrokes are prose, and a question about each would compete with the preview.
    if (pos >= splitSections(text).bodyStart && !findTemplateCursor(text, pos)) {
      return explicit ? { from: context.matchBefore(/\w*/)!.from, options: SNIPPETS } : null;
    }
    if (!explicit && !context.matchBefore(/\S ?/)) return null;
    const suggestions = await ask('complete', toPosition(state.doc, pos));
    if (!suggestions) return null;
    const { from, to } = toSpan(state.doc, suggestions.range);
    return { from, options: suggestions.items.map((item) => toCompletion(item, to - pos)) };
  }

  async function hover({ state }: EditorView, offset: number): Promise<Tooltip | null> {
    const answer = await ask('hover', toPosition(state.doc, offset));
    if (!answer) return null;
    const { from, to } = toSpan(state.doc, answer.range);
    return { pos: from, end: to, above: true, create: () => ({ dom: createHoverElement(answer) }) };
  }

  const renderIcon = ({ type }: Completion): Node =>
    createElement('span', `codicon codicon-${ICONS[type!]}`);
  return [
    autocompletion({
      override: [complete],
      activateOnTypingDelay: 0,
      icons: false,
      addToOptions: [{ render: renderIcon, position: 20 }],
    }),
    hoverTooltip(hover),
  ];
}

export function toLintMark({ range, severity, message, fix }: Diagnostic, lines: Text): Mark {
  const actions = (fix ? [fix] : []).map(({ title, edit }) => ({
    name: title,
    apply(view: EditorView) {
      // After another keystroke, the fix's range is stale until the next check.
      if (view.state.doc !== lines) return;
      view.dispatch({ changes: { ...toSpan(lines, edit.range), insert: edit.text } });
      closeLintPanel(view);
      view.focus();
    },
  }));
  return { ...toSpan(lines, range), severity, message, actions };
}

/** `rest` is how much of the word lies after the cursor. */
function toCompletion(suggestion: Suggestion, rest: number): Completion {
  const { label, kind, insert = label, detail, description, continues } = suggestion;
  return {
    label,
    type: kind,
    detail,
    info: description,
    apply(view, _completion, from, to) {
      view.dispatch(insertCompletionText(view.state, insert, from, to + rest));
      if (continues) startCompletion(view);
    },
  };
}

function createHoverElement({ title, description, excerpt }: Hover): HTMLElement {
  const box = createElement('div', 'source-hover');
  box.append(createElement('strong', '', title));
  if (description) box.append(createElement('p', '', description));
  if (excerpt) box.append(createElement('pre', '', excerpt));
  return box;
}

function createElement(tag: string, className: string, textContent = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
