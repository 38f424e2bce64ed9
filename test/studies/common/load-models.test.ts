import { expect, it } from 'vitest';
import { loadStudyText, withKeys } from '../../support/studies.ts';

it('keeps the name of a GGUF file on the hub', async () => {
  const name = 'local/hf:Owner/Repo-GGUF/q4/model-Q4_K_M.gguf';
  expect((await loadStudyText(withKeys(`model: ${name}`))).study.models).toEqual([name]);
});

it.each([
  ['local/hf:owner/model.gguf', 'is not of the form hf:OWNER/REPO/FILE.gguf'],
  ['local/hf:owner/repo', 'is not of the form'],
  ['local/hf:owner/../../model.gguf', 'is not of the form'],
  ['local/HF:owner/repo/model.gguf', 'in lower case'],
])('locates the error in %s', async (name, cause) => {
  const { messages } = await loadStudyText(withKeys(`model: [openai/a, ${name}]`));
  expect(messages).toEqual([expect.stringMatching(`^a.persona:2:19: error: .*${cause}`)]);
});
