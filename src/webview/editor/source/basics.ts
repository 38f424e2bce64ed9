import { acceptCompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { nextDiagnostic, openLintPanel, previousDiagnostic } from '@codemirror/lint';
import { gotoLine, highlightSelectionMatches, search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { styleNonce } from '../../host.ts';

/** There is no history, since the document has it, and Tab moves on unless it accepts a suggestion. */
export const basicExtensions: Extension = [
  EditorView.cspNonce.of(styleNonce),
  EditorView.contentAttributes.of({ 'aria-label': 'Persona source' }),
  EditorView.lineWrapping,
  EditorState.allowMultipleSelections.of(true),
  EditorView.clickAddsSelectionRange.of((event) => event.altKey),
  lineNumbers(),
  drawSelection(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  bracketMatching(),
  closeBrackets(),
  search({ top: true }),
  keymap.of([
    { key: 'Tab', run: acceptCompletion },
    { key: 'Mod-.', run: openLintPanel },
    { key: 'F8', run: nextDiagnostic, shift: previousDiagnostic },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    // As in VS Code, where Ctrl+G goes to a line and Ctrl+Shift+G to Source Control.
    { key: 'Ctrl-g', run: gotoLine },
    ...searchKeymap.map((binding) =>
      binding.key === 'Mod-g' ? { ...binding, key: undefined, mac: 'Cmd-g' } : binding,
    ),
  ]),
];
