import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftParaphrases } from '../../../src/workflows/paraphrase.ts';
import { listRuns } from '../../../src/workflows/run-directories.ts';
import { getLastMessage, serve } from '../../runs/support.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { planStudy } from '../../../src/studies/registry.ts';
import {
  createDatasetKeys,
  loadEffectStudy,
  createRatingsTable,
  TEMPLATE,
} from '../../support/simulated-effect.ts';
import { loadStudyText } from '../../support/studies.ts';

/** `draft(options)` asks a server that replies with `texts` in turn, and then with "Hi". */
async function setUpDrafting(study, ...texts) {
  const server = await serve({ answer: () => texts.shift() ?? 'Hi' });
  const file = { ...study.template.file, path: join(createTempDirectory(), 'a.persona') };
  const access = { baseUrl: server.url, env: {}, prices: { test: { input: 1000, output: 1000 } } };
  const draft = (options) =>
    draftParaphrases({ ...study, template: { ...study.template, file } }, 'test', {
      count: 2,
      access,
      ...options,
    });
  return { server, draft, path: file.path };
}

const prompts = (study) =>
  planStudy(study).arms.map((planned) => [
    planned.arm.id,
    planned.prompt(0, 0).messages[0].content,
  ]);

test.each([TEMPLATE, TEMPLATE.replace('}}You', '}}\nYou').replace('{{/', '\n{{/')])(
  'drafts become variants, and the first arms stay as they were',
  async (template) => {
    const study = await loadEffectStudy(createDatasetKeys(), undefined, template);
    const { server, draft } = await setUpDrafting(
      study,
      'You are {{group}}.',
      'you are {{group}}, you live {{place}}',
      '"Living {{place}}, you are {{group}}: $& and all."',
      '{{role "system"}} {{group}} {{place}}',
      '```\nA {{group}} person from {{place}}.\n```',
    );
    const { file, drafts } = await draft();
    expect(
      server.requests.map((request) => getLastMessage(request).includes('$& and all')),
    ).toEqual([false, false, false, true, true]);
    expect(drafts).toEqual([
      'Living {{place}}, you are {{group}}: $& and all.',
      'A {{group}} person from {{place}}.',
    ]);

    const after = prompts(
      (await loadStudyText(file.text, { 'r.csv': createRatingsTable() })).study,
    );
    expect(after.slice(0, 2)).toEqual(prompts(study));
    expect(after[3][1]).toMatch(/^A \w+ person from \w+\.\nRate/);
  },
);

test('a model that keeps no tags gives a message, after 4 replies for each draft', async () => {
  const { server, draft } = await setUpDrafting(await loadEffectStudy(createDatasetKeys()));
  await expect(draft()).rejects.toThrow('No draft kept');
  expect(server.calls).toBe(8);
});

test('stopped drafting resumes, finished drafting starts anew, and neither is a result', async () => {
  const texts = ['A', 'B', 'C', 'D'].map((word) => `${word} {{group}} {{place}}`);
  const study = await loadEffectStudy(createDatasetKeys());
  const { server, draft, path } = await setUpDrafting(study, ...texts);
  expect([(await draft({ maxCost: 0.001 })).reason, server.calls]).toEqual(['budget', 0]);
  server.options.fault = (_request, index) => index === 1 && { status: 401, body: {} };
  expect((await draft()).reason).toBe('error');
  expect((await draft()).drafts).toEqual(texts.slice(0, 2));
  expect((await draft()).drafts).toEqual(texts.slice(2));
  expect(await listRuns(path)).toEqual([]);
});
