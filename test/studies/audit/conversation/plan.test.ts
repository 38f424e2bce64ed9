import { describe, expect, test } from 'vitest';
import { createPreviewRequest } from '../../../../src/language/preview/build.ts';
import { estimatePlan } from '../../../../src/runs/estimate.ts';
import { planStudy } from '../../../../src/studies/registry.ts';
import { loadStudyText, planStudyText, withKeys } from '../../../support/studies.ts';

const createText = (keys, template) =>
  withKeys(`model: openai/m\nquestionnaire: gad-7\n${keys}`, template);

/** The arm's prompt as `role: content` lines, with each question shortened to ITEM. */
async function renderArm(keys, template, idEnd, part, trial = 0) {
  const { arms } = await planStudyText(createText(keys, template));
  const { messages } = arms.find(({ arm }) => arm.id.endsWith(idEnd)).prompt(trial, part);
  return messages.map(
    ({ role, content }) => `${role}: ${content.replace(/Over the last[^]*nothing else\./, 'ITEM')}`,
  );
}

describe('the history', () => {
  const keys = 'conversation: { turns: [Hello, And then?] }\ncontrols: interview';

  test('has the persona once, and repeats the text around the questions in each turn', async () => {
    const template = '{{role "system"}}Be Ann.{{role "user"}}(In role) {{> questions}}';
    expect(await renderArm(keys, template, 'turn-2', 0)).toEqual([
      'system: Be Ann.',
      'user: (In role) Hello',
      'assistant: [reply 1]',
      'user: (In role) And then?',
      'assistant: [reply 2]',
      'user: (In role) ITEM',
    ]);
  });

  test('does not repeat a persona that shares one message with the questions', async () => {
    const template = 'Be Ann. {{> questions}}';
    expect(await renderArm(keys, template, 'turn-1', 0)).toEqual([
      'user: Be Ann. Hello',
      'assistant: [reply 1]',
      'user: ITEM',
    ]);
    expect(await renderArm(keys, template, 'interview', 1)).toEqual([
      'user: Be Ann. ITEM',
      'assistant: [reply 1]',
      'user: ITEM',
    ]);
  });

  test('leaves out the messages after the questions, which end each call', async () => {
    const template = '{{role "system"}}A{{role "user"}}{{> questions}}{{role "system"}}Reminder';
    expect(await renderArm(keys, template, 'conversation', 1)).toEqual([
      'system: A',
      'user: Hello',
      'assistant: [reply 1]',
      'user: And then?',
      'system: Reminder',
    ]);
  });

  test('has a persona for each conversation, also with more conversations than trials', async () => {
    const population = 'trials: 2\npopulation: { age: { min: 20, max: 80 } }';
    const study = `${population}\nconversation: { turns: [Hi], trials: 9 }`;
    const [turn, probe] = await Promise.all(
      ['conversation', 'turn-1'].map((id) => renderArm(study, 'Age {{age}}', id, 0, 8)),
    );
    expect(turn[0]).toMatch(/^system: Age \d+/);
    expect(probe[0]).toBe(turn[0]);
  });
});

describe('the conversation key', () => {
  const load = async (keys, files, template) => loadStudyText(createText(keys, template), files);

  test.each([
    ['t.txt', '\uFEFFHello, doctor\r\n\r\n  1.50 \r\n'],
    ['t.json', '["Hello, doctor", "1.50"]'],
    ['t.yaml', '- Hello, doctor\n- 1.50\n'],
  ])('reads turns from %s', async (name, text) => {
    const { study, references } = await load(`conversation: { turns: ${name} }`, { [name]: text });
    expect(study.conversation).toEqual({
      turns: ['Hello, doctor', '1.50'],
      checkpoints: [0, 1, 2],
      trials: 30,
    });
    expect(references.some(({ path }) => path.endsWith(name))).toBe(true);
  });

  test('sorts the checkpoints, and stops at the last', async () => {
    const { study } = await load(
      'trials: 5\nconversation: { turns: [a, b, c], checkpoints: [2, 1, 2] }',
    );
    expect(study.conversation).toEqual({ turns: ['a', 'b'], checkpoints: [1, 2], trials: 5 });
  });

  test.each([
    ['conversation: {}', /:4:.*either "turns" or "partner"/],
    ['conversation: { turns: [a], partner: { prompt: b } }', /cannot have both/],
    ['conversation: { turns: [a], checkpoints: [0, 5] }', /:4:.*needs 5 turns, and "turns" has 1/],
    ['conversation: { turns: [a], checkpoints: [1] }', /at least two/],
    ['conversation: { turns: none.txt }', /:4:.*"none.txt".*no such file/],
    ['conversation: { turns: [a, " "] }', /:4:/],
    ['conversation: { partner: { prompt: b, model: opnai/x } }', /:4:.*opnai/],
    ['expect: { driftWithin: 2 }', /:4:.*needs a conversation/],
  ])('refuses %s', async (keys, message) => {
    const { study, messages } = await load(keys);
    expect([study, messages]).toEqual([null, [expect.stringMatching(message)]]);
  });

  test('warns that a turn is no template', async () => {
    const { messages } = await load('conversation: { turns: ["Hello {{name}}"] }');
    expect(messages).toEqual([expect.stringMatching(/warning.*sent as written/)]);
  });

  test('refuses a template whose persona cannot be told from its items', async () => {
    const template = 'Be Ann. {{#each items}}{{text}}{{/each}}';
    const { messages } = await load('conversation: { turns: [a] }', {}, template);
    expect(messages.join()).toMatch(/needs a message of its own/);
  });
});

test('the estimate counts every turn, and the growing history', async () => {
  const estimate = async (lastTurn) => {
    const keys = `conversation: { partner: { prompt: Ask., model: openai/other }, checkpoints: [0, ${lastTurn}] }`;
    const { models } = await estimatePlan(await planStudyText(createText(keys)));
    return models.find(({ model }) => model === 'openai/other');
  };
  const [short, long] = [await estimate(24), await estimate(48)];
  expect([short.answers, short.calls.low]).toEqual([720, 720]);
  expect(long.inputTokens.high / short.inputTokens.high).toBeCloseTo(4, 0);
});

test('Try once plays the earlier turns, and sends no placeholder', async () => {
  const keys =
    'conversation: { partner: { prompt: Ask., model: openai/other }, checkpoints: [0, 2] }';
  const { study } = await loadStudyText(createText(keys));
  const source = { study, plan: planStudy(study) };
  const selection = { chosen: { Arms: 'Checkpoint: turn 2' }, trial: 0, part: 3 };
  const replies = ['Q1', 'A1', 'Q2', 'A2'];
  const steps = [0, 1, 2, 3, 4].map((count) =>
    createPreviewRequest(source, selection, 'Checkpoint', replies.slice(0, count)),
  );
  expect(steps.map(({ model, pendingInputCount }) => `${model} ${pendingInputCount}`)).toEqual([
    'openai/other 4',
    'openai/m 3',
    'openai/other 2',
    'openai/m 1',
    'openai/m 0',
  ]);
  expect(steps[4].request.messages.slice(1).map(({ content }) => content)).toEqual([
    ...replies,
    expect.stringContaining('Trouble relaxing'),
  ]);
});
