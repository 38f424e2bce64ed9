const OPTIONS = ['Never', 'Sometimes', 'Often', 'Always'].map((label, score) => ({
  marker: String(score),
  label,
}));

const createPrompt = (content, asks = []) => ({
  asks,
  messages: [{ role: 'user', content, marks: [] }],
});

/**
 * A `text` arm unless `fields` say otherwise. `render(trial, part, inputs)` returns the text of a
 * prompt, and `listInputs` makes the arm dependent.
 */
export function createArm(id, { render, listInputs, likelyShare, ...fields }) {
  const arm = {
    id,
    label: id,
    model: 'test',
    settings: {},
    trials: 3,
    parts: 1,
    style: 'text',
    questions: fields.style === 'number' ? [{ text: 'Item', options: OPTIONS }] : [],
    probabilities: false,
    design: {},
    ...fields,
  };
  const renderPrompt = (...slot) => {
    const text = render(...slot);
    return text && createPrompt(text, [...arm.questions.keys()]);
  };
  const getPlaceholders = (trial, part) => listInputs?.(trial, part).map(() => '...') ?? [];
  return {
    arm,
    variesByTrial: true,
    prompt: (trial, part) => renderPrompt(trial, part, getPlaceholders(trial, part)),
    dependency: listInputs && { listInputs, renderPrompt, likelyShare },
  };
}

/** Two arms that take turns. A prompt is `ARM TRIAL TURN:` and every earlier reply of its trial. */
export function createConversation({ turns = 3, partner = 'test', opening = '', ...fields } = {}) {
  const listHistory = (trial, length) =>
    Array.from({ length }, (_, index) => ({
      arm: index % 2 ? 'persona' : 'partner',
      trial,
      part: index >> 1,
    }));
  return ['partner', 'persona'].map((id, offset) =>
    createArm(id, {
      model: offset ? 'test' : partner,
      parts: turns,
      listInputs: (trial, turn) => listHistory(trial, 2 * turn + offset),
      render: (trial, turn, inputs) => `${opening}${id} ${trial} ${turn}: ${inputs.join('|')}`,
      ...fields,
    }),
  );
}

/** Each round adds one to three trials to `createArms(trials)`, by the text of the latest reply. */
export function createRoundsPlan(createArms, maxTrials, firstTrials = 2) {
  const decideNext = (arms, decisions) => {
    const trials = decisions.at(-1)?.trials ?? firstTrials;
    const { text } = arms.at(-1).answerAt(trials - 1, 0);
    const step = 1 + (text.charCodeAt(text.length - 1) % 3);
    return trials < maxTrials ? { trials: Math.min(maxTrials, trials + step), text } : undefined;
  };
  const rounds = {
    decideNext,
    createArms: (decisions) => createArms(decisions.at(-1).trials),
    forecastArms: () => ({ likely: createArms(maxTrials >> 1), max: createArms(maxTrials) }),
  };
  return { seed: 1, arms: createArms(firstTrials), rounds };
}

/** For each model, an arm that asks each item alone and one that asks them together. */
export function createTestPlan({
  models = ['test'],
  trials = 10,
  items = 3,
  settings = {},
  system = 'Be a person.',
  probabilities = false,
} = {}) {
  const questions = Array.from({ length: items }, (_, at) => ({
    text: `Item ${at}`,
    options: OPTIONS,
  }));
  const variesByTrial = typeof system === 'function';
  const prompt = (trial, asks) => ({
    asks,
    messages: [
      { role: 'system', content: variesByTrial ? system(trial) : system, marks: [] },
      {
        role: 'user',
        content: asks.map((item, at) => `${at + 1}. ${questions[item].text}`).join('\n'),
        marks: [],
      },
    ],
  });
  const armOf = (model, label, parts, asksOf) => ({
    arm: {
      id: `${model}/${label}`,
      label,
      model,
      settings,
      trials,
      parts,
      style: 'number',
      questions,
      probabilities,
      design: { label },
    },
    variesByTrial,
    prompt: (trial, part) => prompt(trial, asksOf(part)),
  });
  return {
    seed: 1,
    arms: models.flatMap((model) => [
      armOf(model, 'single', items, (part) => [part]),
      armOf(model, 'form', 1, () => [...questions.keys()]),
    ]),
  };
}
