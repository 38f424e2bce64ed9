import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createStoredStudy } from '../../src/workflows/stored-study.ts';
import * as cases from './oracle/cases.ts';
import { getMessages, loadLinked } from './support.ts';

const expected = JSON.parse(readFileSync(new URL('oracle/expected.json', import.meta.url), 'utf8'));
const files = { ...cases.PARTIALS, 'case.json': cases.PERSONA };

describe.each([
  ['python', 'a.py', cases.PYTHON, { symbol: 'PROMPT' }],
  ['javascript', 'a.ts', cases.JAVASCRIPT, { symbol: 'PROMPT' }],
  ['jinja', 'a.j2', cases.JINJA, {}],
  ['handlebars', 'a.hbs', cases.HANDLEBARS, {}],
  ['mustache', 'a.mustache', cases.MUSTACHE, {}],
  ['dotprompt', 'a.prompt', cases.DOTPROMPT, {}],
  ['prompty', 'a.prompty', cases.PROMPTY, {}],
  ['legacyPrompty', 'a.prompty', cases.LEGACY_PROMPTY, {}],
])('%s', (kind, name, list, link) => {
  test.each([...list.keys()])(
    'case %i equals its own engine, also from a stored run',
    async (index) => {
      const [source, options] = [list[index]].flat();
      const { study, messages } = await loadLinked(
        name,
        source,
        { ...link, ...(options as object) },
        { keys: 'persona: case.json', files },
      );
      expect(messages.filter((message) => message.includes('error'))).toEqual([]);
      const recorded = expected[kind][index];
      const sent =
        typeof recorded === 'string' ? [{ role: 'system', content: recorded }] : recorded;
      expect(getMessages(study).slice(0, -1)).toEqual(sent);
      const stored = JSON.parse(JSON.stringify(createStoredStudy(study)));
      expect(getMessages(stored).slice(0, -1)).toEqual(sent);
    },
  );
});
