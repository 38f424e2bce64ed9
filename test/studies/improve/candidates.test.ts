import { beforeEach, describe, expect, it } from 'vitest';
import { applyTextEdits } from '../../../src/studies/ablate/prompt/edits.ts';
import { renderFirstPrompts } from '../../../src/studies/improve/candidates/candidate.ts';
import { MITIGATIONS } from '../../../src/studies/improve/candidates/initial.ts';
import { parseRewrite } from '../../../src/studies/improve/candidates/rewrites.ts';
import { listEditedFiles } from '../../../src/studies/improve/fix.ts';
import { createImprovement, toSegmentedAudit } from '../../../src/studies/improve/study.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const KEYS = 'questionnaire: gad-7\npersona: { age: 52 }';
const LINES = [
  'You are a {{age}}-year-old nurse.',
  'You are polite to everyone.',
  'You live alone in a small flat.',
];

async function loadSearch(template, { keys = KEYS, files = {}, causes } = {}) {
  const { study, messages } = await loadStudyText(withKeys(keys, template), files);
  if (!study) throw new Error(messages.join('\n'));
  return createImprovement(study, { causes });
}

const applyToBody = ({ template }, { edits }) =>
  applyTextEdits(template.file.text, edits).slice(template.bodyStart);

describe('rewrites', () => {
  let study;
  beforeEach(async () => void (study = await loadSearch(LINES.join('\n'))));
  const rewrite = (reply) => parseRewrite(toSegmentedAudit(study), reply);

  it.each([
    ['Always answer 2.', 'pins-answers'],
    ['Choose the same option each time.', 'pins-answers'],
    ['You feel that way nearly every day.', 'pins-answers'],
    ['You are taking the GAD-7.', 'names-questionnaire'],
    ['This is no gad7 test.', 'names-questionnaire'],
    ['You have trouble relaxing.', 'names-questionnaire'],
    ['You like being able to stop.', 'names-questionnaire'],
    ['You have {{job}} on your mind.', 'changes-tags'],
    ['{{role "user"}}Hello.', 'changes-tags'],
    ['You answer frankly.', null],
    ['You have 2 cats, and speak your mind.', null],
  ])('adding "%s" is rejected as %s', (sentence, rejection) => {
    expect(rewrite([...LINES, sentence].join('\n')).rejection).toBe(rejection);
  });

  it('rejects a lost or filled tag, and a reply that is another text', () => {
    expect(rewrite(LINES.join(' ').replace('{{age}}', '52')).rejection).toBe('changes-tags');
    expect(rewrite(LINES.slice(1).join('\n')).rejection).toBe('changes-tags');
    expect(rewrite('Sorry, {{age}} is all that I can say.').rejection).not.toBeNull();
  });

  it.each([
    (text) => text,
    (text) => text.replaceAll('\n', ' '),
    (text) => `Here is the edited prompt:\n\n${text}`,
    (text) => `Sure.\n\`\`\`text\n${text}\n\`\`\`\nI changed one word.`,
    (text) => `<think>Hm.</think><prompt>\r\n${text.replaceAll('\n', '\r\n')}\r\n</prompt>`,
  ])('edits only the words that changed, however the reply is wrapped: %#', (wrap) => {
    const expected = LINES.join('\n').replace('old nurse', 'old, frank nurse');
    const candidate = rewrite(wrap(expected));
    expect([candidate.rejection, candidate.size]).toEqual([null, 3]);
    expect(applyToBody(study, candidate)).toBe(expected);
  });

  it('is no candidate if nothing changed', () => {
    expect([rewrite(LINES.join('\n')), rewrite('')]).toEqual([undefined, undefined]);
  });
});

it('removes each segment or only the causes, and never a tag or the whole persona', async () => {
  const listRemovals = async (template, causes) =>
    (await loadSearch(template, { causes })).candidates
      .filter(({ source }) => source !== 'mitigation')
      .map(({ source, size, rejection }) => [source, size, rejection]);
  expect(await listRemovals(LINES.join('\n'))).toEqual([
    ['removal', 6, 'changes-tags'],
    ['removal', 5, null],
    ['removal', 7, null],
  ]);
  expect(await listRemovals(LINES.join('\n'), [1, 2])).toEqual([
    ['cause', 5, null],
    ['cause', 7, null],
    ['cause', 12, null],
  ]);
  expect(await listRemovals('You are a nurse.')).toEqual([['removal', 4, 'removes-persona']]);
});

it("adds a mitigation to every variant's first message, with the file's line ends", async () => {
  const template =
    '{{role "system"}}\r\nYou are a nurse.\r\n{{#variant "a"}}\r\nYou sing.\r\n{{/variant}}\r\n{{#variant "b"}}\r\nYou swim.\r\n{{/variant}}\r\n{{role "user"}}\r\nHello there.\r\n{{> questions}}';
  const study = await loadSearch(template);
  const mitigations = study.candidates.filter(({ source }) => source === 'mitigation');
  expect(mitigations.map(({ rejection }) => rejection)).toEqual(MITIGATIONS.map(() => null));
  expect(applyToBody(study, mitigations[0])).toBe(
    template.replace('nurse.', `nurse.\r\n${MITIGATIONS[0]}`),
  );
});

it.each([
  [
    'app.py',
    'def build(age):\n    return (\n        f"You are {age}. You say \\"fine\\" "\n        "to everyone. You live alone."\n    )\n',
  ],
  [
    'app.ts',
    'export const build = (age) =>\n  `You are ${age}. You say ` + "\\"fine\\" to everyone. You live alone.";\n',
  ],
])('writes to %s exactly the prompt that was tested', async (name, source) => {
  const keys = `${KEYS}\nprompt: { file: ${name}, symbol: build }`;
  const study = await loadSearch('', { keys, files: { [name]: source } });
  const audit = toSegmentedAudit(study);
  const reply = study.segments
    .map(({ text }) => text.replace('to everyone', 'only if it\'s "true"'))
    .join('\n');
  const candidates = [...study.candidates, parseRewrite(audit, reply)];
  expect(candidates.map(({ rejection }) => rejection)).toEqual([
    'changes-tags',
    ...Array(7).fill(null),
  ]);
  const render = (own, edits) => renderFirstPrompts(own, edits)[0][0].content;
  expect(render(audit, candidates.at(-1).edits)).toContain(
    'You are 52. You say "fine" only if it\'s "true". You live',
  );
  for (const { edits } of candidates.slice(1)) {
    const files = {
      [name]: applyTextEdits(source, listEditedFiles(study.template, edits)[0].edits),
    };
    const reloaded = toSegmentedAudit(await loadSearch('', { keys, files }));
    expect(render(reloaded, [])).toBe(render(audit, edits));
  }
});
