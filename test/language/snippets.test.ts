import { join } from 'node:path';
import { expect, it } from 'vitest';
import snippets from '../../snippets/persona.json';
import { loadStudy } from '../../src/studies/load.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const ratings = Array.from(
  { length: 60 },
  (_, row) => `${1 + (row % 3)},mail ${row % 7},${row % 2 ? 'vet' : 'cook'}`,
);

it.each(['Audit', 'Persona effect'])('the %s snippet is a study as it stands', async (name) => {
  const directory = createTempDirectory({
    'ratings.csv': ['rating,text,job', ...ratings].join('\n'),
  });
  const text = snippets[name].body.join('\n').replace(/\$\{\d:?([^}]*)\}/g, '$1');
  const { problems } = await loadStudy({ path: join(directory, 'a.persona'), text });
  expect(problems).toEqual([]);
});
