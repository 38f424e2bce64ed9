export function ask(model, request = {}) {
  const defaults = {
    messages: [{ role: 'user', content: 'How often?' }],
    format: { style: 'text', questions: [] },
    settings: {},
    seeds: ['1'],
    probabilities: false,
  };
  return model.complete({ ...defaults, ...request }, new AbortController().signal);
}
