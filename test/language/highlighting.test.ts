import { ensureSyntaxTree } from '@codemirror/language';
import { EditorState } from '@codemirror/state';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import { expect, test } from 'vitest';
import { highlighting } from '../../src/webview/editor/source/highlighting.ts';

function getTokenClasses(state) {
  const classes = {};
  highlightTree(
    ensureSyntaxTree(state, state.doc.length, 10_000),
    classHighlighter,
    (from, to, name) => {
      classes[state.sliceDoc(from, to)] = name;
    },
  );
  return classes;
}

const STUDY = '---\ntrials: 3\n---\nYou are {{age}}.';
const TOKENS = { trials: expect.stringContaining('propertyName'), age: 'tok-variableName' };

test.each(['', '# MIT\n', '<!--\nMIT\n-->\n'])('highlights both sections below %j', (comment) => {
  const state = EditorState.create({ doc: STUDY, extensions: highlighting });
  expect(getTokenClasses(state)).toMatchObject(TOKENS);
  const edited = state.update({ changes: { from: 0, insert: comment } }).state;
  expect(getTokenClasses(edited)).toMatchObject(TOKENS);
});

test('highlights each prefix of a file as it is typed', () => {
  let state = EditorState.create({ extensions: highlighting });
  for (const insert of `# MIT\n${STUDY}`) {
    state = state.update({ changes: { from: state.doc.length, insert } }).state;
    const fresh = EditorState.create({ doc: state.doc, extensions: highlighting });
    expect(getTokenClasses(state)).toEqual(getTokenClasses(fresh));
  }
  expect(state.languageDataAt('commentTokens', state.doc.length)[0].block.open).toBe('{{!--');
  expect(state.languageDataAt('commentTokens', 14)[0].line).toBe('#');
});
