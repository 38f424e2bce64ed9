import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { auditKind } from '../../src/studies/audit/kind.ts';
import { getNewRunDirectory, listRuns } from '../../src/workflows/run-directories.ts';
import { isStale } from '../../src/workflows/staleness.ts';
import { createStoredStudy } from '../../src/workflows/stored-study.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { loadStudyText, withKeys } from '../support/studies.ts';

const TEXT = 'You are {{> who}}.';
const files = { '_who.prompt': 'a nurse' };
const study = async (yaml, text = TEXT, own = files) =>
  (await loadStudyText(withKeys(yaml, text), own)).study;
const loadStored = async (yaml) =>
  JSON.parse(JSON.stringify(createStoredStudy({ ...(await study(yaml)), models: ['openai/a'] })));

describe('a result', () => {
  it('stands through comments, expectations, a picked model and an explanation', async () => {
    const before = auditKind.addControls(await loadStored('trials: 5'));
    expect(
      isStale(
        before,
        await study('trials: 5 # five\nexpect: { shiftWithin: 1 }', `{{! hi }}${TEXT}`),
      ),
    ).toBe(false);
  });

  it.each([
    ['trials: 6'],
    ['trials: 5\nseed: 2'],
    ['trials: 5\nmodel: openai/b'],
    ['trials: 5\nconfig: { temperature: 0 }'],
    ['trials: 5\nquestionnaire: audit'],
    ['trials: 5\nquestionnaire: gad-7'],
    ['trials: 5\nquestionnaire: [{ id: gad-7, desirable: higher }, phq-9]'],
    ['trials: 5', 'You were {{> who}}.'],
    ['trials: 5', TEXT, { '_who.prompt': 'a cook' }],
  ])('is stale after %j %j %j', async (...change) => {
    expect(isStale(await loadStored('trials: 5'), await study(...change))).toBe(true);
  });
});

describe('a result with a population', () => {
  const createRows = (last, note = 'a') =>
    `job,note\n${Array.from({ length: 300 }, (_, index) => `job ${index},${note}`).join('\n')}\n${last},${note}`;
  const loadTable = (table, text = '{{job}}', keep = '[]') =>
    study(`model: openai/a\ntrials: 301\npopulation: { file: p.csv, keep: ${keep} }`, text, {
      'p.csv': table,
    });

  it('is stale after a change to any used cell or to `keep`, and only then', async () => {
    const before = createStoredStudy(await loadTable(createRows('cook')));
    expect(isStale(before, await loadTable(createRows('cook', 'b'), '{{! note }}{{job}}\n'))).toBe(
      false,
    );
    expect(isStale(before, await loadTable(createRows('vet')))).toBe(true);
    expect(isStale(before, await loadTable(createRows('cook'), '{{job}}', 'note'))).toBe(true);
  });

  it('is stale after a change that only the last trial shows', async () => {
    const before = createStoredStudy(await loadTable(createRows('cook')));
    const { job } = before.population.personas.at(-1);
    const text = `{{job}}{{#ifEquals job "${job}"}}!{{/ifEquals}}`;
    expect(isStale(before, await loadTable(createRows('cook'), text))).toBe(true);
  });
});

it('is stale after a change that only a later call of a trial shows', async () => {
  const getText = (word) =>
    `{{#each items}}{{text}}{{#unless several}}{{#ifEquals text "Trouble relaxing"}}${word}{{/ifEquals}}{{/unless}}{{/each}}`;
  const before = createStoredStudy(await study('model: openai/a', getText('?')));
  expect(isStale(before, await study('model: openai/a', getText('!')))).toBe(true);
});

it('names a new run after the latest one, when the clock was set back', async () => {
  const directory = createTempDirectory({
    'persona-runs/a/2999-01-01T10-00-00-999Z-ffff/run.json': '{}',
  });
  const path = await getNewRunDirectory(join(directory, 'a.persona'));
  expect(path).toMatch(/2999-01-01T10-00-01-000Z-\w{4}$/);
});

it('lists the runs of a file, newest first, whatever they are named', async () => {
  const manifest = { format: 1, arms: [], revisions: [{ started: '2027-01-02T00:00:00.000Z' }] };
  const directory = createTempDirectory({
    'persona-runs/a/2027-01-01T10-00-00-000Z-aaaa/run.json': '{}',
    'persona-runs/a/2027-01-03T10-00-00-000Z-bbbb/run.json': '{}',
    'persona-runs/a/mine/run.json': JSON.stringify(manifest),
    'persona-runs/a/notes/todo.txt': '',
  });
  const file = join(directory, 'a.persona');
  const days = (await listRuns(file)).map(({ started }) => started.slice(0, 10));
  expect(days).toEqual(['2027-01-03', '2027-01-02', '2027-01-01']);
  expect(await getNewRunDirectory(file)).not.toBe(await getNewRunDirectory(file));
});
