/** Why a candidate cannot be a fix. Run directories store the keys. Each text completes "It ...". */
export const REJECTION_REASONS = {
  'changes-tags': 'changes a tag',
  'names-questionnaire': 'names the questionnaire or its items',
  'pins-answers': 'pins the answers',
  'removes-persona': 'removes the persona',
  'moves-score': 'moves the naive score',
  'loses-answers': 'loses answers',
  'breaks-expectation': 'breaks an expectation',
};

export type Rejection = keyof typeof REJECTION_REASONS;
