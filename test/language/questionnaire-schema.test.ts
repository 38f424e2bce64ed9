import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { getPackagePath } from '../../src/input/package-files.ts';
import { questionnaireFileSchema } from '../../src/questionnaires/schema.ts';

// After a change to the zod schema: npx vitest run test/language/questionnaire-schema --update
it('ships the JSON schema of the questionnaire format as it now is', async () => {
  const filepath = getPackagePath('schemas', 'questionnaire.schema.json');
  const schema = z.toJSONSchema(questionnaireFileSchema, { io: 'input', target: 'draft-7' });
  const options = { ...(await resolveConfig(filepath)), filepath };
  await expect(await format(JSON.stringify(schema), options)).toMatchFileSnapshot(filepath);
});
