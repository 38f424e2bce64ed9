const MB = 1024 * 1024;

/** Each is far above real use, and stated in docs/file-format.md. */
export const LIMITS = {
  /** A .persona file, a partial or a questionnaire. */
  textFileBytes: 2 * MB,
  tableBytes: 500 * MB,
  nesting: 32,
  templateTags: 10_000,
  charactersInTag: 1000,
  charactersInAllTags: 200_000,
  partialDepth: 8,
  yamlAliases: 100,
  /** Keys, values, punctuation and spaces. A 1,000-item questionnaire has under 100,000. */
  yamlTokens: 200_000,
  variants: 100,
  /** The messages of one call. */
  renderedCharacters: 2_000_000,
  /** Blocks and values in one call, so that loops which print nothing end too. */
  renderSteps: 500_000,
  questionnaireItems: 1000,
  levelsOfVariable: 1000,
  trials: 100_000,
  plannedAnswers: 10_000_000,
} as const;

export function formatMegabytes(bytes: number): string {
  return `${Math.round((bytes / MB) * 10) / 10} MB`;
}
