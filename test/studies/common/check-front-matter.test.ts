import { expect, test } from 'vitest';
import { loadStudyText, withKeys } from '../../support/studies.ts';

test.each([
  ['model: x\n---\ntext', 'Put a line of "---" above and below them'],
  [`My patient\n${withKeys('trials: 5')}`, 'their "---" is not the first line'],
  ['---\n# Role\nYou are Maya.\n---\n', 'If this is prompt text, delete that line'],
  [withKeys('temperature: 1'), '"temperature" belongs under "config"'],
])('a misplaced key or fence is named: %j', async (text, message) => {
  const { study, problems } = await loadStudyText(text);
  expect(study).toBeNull();
  expect(problems[0].message).toContain(message);
});
