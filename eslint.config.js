import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// Data flows one way, so a directory imports only from the directories listed before it.
const layers = [
  'input',
  'stats',
  'tables',
  'references',
  'questionnaires',
  'prompts',
  'persona',
  'populations',
  'models',
  'replies',
  'runs',
  'report',
  'studies',
  'language',
  'workflows',
  'webview',
  'cli',
  'extension',
];

const importDirection = layers.map((layer, index) => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        paths: layer === 'extension' ? [] : ['vscode'],
        patterns: layers.slice(index + 1).map((later) => ({
          regex: `^(\\.\\./)+${later}/`,
          message: `src/${layer} comes before src/${later}: see docs/architecture.md.`,
        })),
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['{src,scripts,bench}/**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "ImportDeclaration[source.value='zod'][importKind='value'] > ImportSpecifier[imported.name='z']",
          message: "Write `import * as z from 'zod'`, or all of its locales are bundled.",
        },
      ],
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: 'Await fc.assert, or the test passes before its property has run.',
        },
      ],
    },
  },
  importDirection,
);
