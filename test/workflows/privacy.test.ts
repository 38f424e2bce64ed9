import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readReport, runStudy } from '../../src/index.ts';
import { redactModelPaths } from '../../src/models/model-paths.ts';
import { openModel } from '../../src/models/open-model.ts';
import { EXPORT_FORMATS } from '../../src/report/export/formats.ts';
import { createReportDocument } from '../../src/studies/documents.ts';
import { readRun } from '../../src/runs/directory.ts';
import { createAuditReport } from '../../src/studies/audit/report/audit-report.ts';
import { planStudy } from '../../src/studies/registry.ts';
import { writeExport } from '../../src/workflows/exports.ts';
import { readResult } from '../../src/workflows/results.ts';
import { createTask, runTask } from '../../src/workflows/run.ts';
import { createStoredStudy } from '../../src/workflows/stored-study.ts';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { answerAll, startServer } from '../support/server.ts';
import { loadStudyText, withKeys } from '../support/studies.ts';

const PEOPLE = [
  'Name,Email,Job,Smoker,Home Region,Number',
  'Ines Falk,ines@mail.test,baker,no,north,5550101',
  'Omar Reyes,omar@mail.test,nurse,yes,south,5550102',
  'Tove Aalto,tove@mail.test,baker,no,south,5550103',
].join('\n');
const PERSONAL_DATA = /Falk|Reyes|Aalto|mail\.test|555010/;
const ALL_COLUMNS = ['name', 'email', 'job', 'smoker', 'home region', 'number'];

const renderAll = (study) =>
  planStudy(study).arms.flatMap(({ arm, prompt }) =>
    Array.from({ length: arm.trials }, (_, trial) => prompt(trial, 0).messages),
  );

async function startTestServer() {
  const server = await startServer({ answer: (messages) => answerAll(messages, () => 2) });
  onTestFinished(server.close);
  return server;
}

/** The text of every export of a run. */
async function exportAll(runDirectory) {
  const [result, directory] = [await readResult(runDirectory), createTempDirectory()];
  const document = createReportDocument(result.report);
  for (const [name, format] of Object.entries(EXPORT_FORMATS)) {
    if (format.appliesTo(document)) await writeExport(name, join(directory, name), result);
  }
  return readTree(directory);
}

const readTree = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');

describe('the stored columns of a population', () => {
  it.each([
    ['{{job}}', ['job']],
    ['{{> who}}', ['job']],
    ['{{job}} {{> questions}}', ['job']],
    ['{{job}} {{number}}', ['job', 'number']],
    ['{{#if smoker}}You smoke.{{/if}}', ['smoker']],
    [
      '{{#variant "a"}}{{job}}{{/variant}}{{#variant "b"}}{{smoker}}{{/variant}}',
      ['job', 'smoker'],
    ],
    ['{{persona.job}}', ['job']],
    ['{{@root.job}}', ['job']],
    ['{{lookup this "job"}}', ['job']],
    ['{{#if (lookup persona "smoker")}}You smoke.{{/if}}', ['smoker']],
    ['{{#with persona as |p|}}{{p.job}}{{/with}}', ['job']],
    ['{{#if smoker}}{{persona.job}}{{/if}}', ['job', 'smoker']],
    ['{{job}} {{#each hobbies}}{{this}}{{.}}{{/each}}', ['job']],
    ['{{json persona}}', ALL_COLUMNS],
    ['{{json this}}', ALL_COLUMNS],
    ['{{~json .~}}', ALL_COLUMNS],
    ['{{#each hobbies}}{{json ..}}{{/each}}', ALL_COLUMNS],
    ['{{#each persona}}{{@key}}: {{this}} {{/each}}', ALL_COLUMNS],
  ])('for %s are %j', async (template, expected) => {
    const keys = 'population: p.csv\ntrials: 3\npersona: { hobbies: [chess] }';
    const files = { 'p.csv': PEOPLE, '_who.prompt': 'a {{job}}' };
    const { study, messages } = await loadStudyText(withKeys(keys, template), files);
    expect(study, messages.join()).not.toBeNull();
    const stored = JSON.parse(JSON.stringify(createStoredStudy(study)));
    expect(stored.population.personas.map(Object.keys)).toEqual([expected, expected, expected]);
    expect(renderAll(stored)).toEqual(renderAll(study));
  });

  it('include those in `keep`, and all drawn variables', async () => {
    const getColumns = async (population) => {
      const text = withKeys(`population: ${population}`, '{{job}}');
      const { study } = await loadStudyText(text, { 'p.csv': PEOPLE });
      return Object.keys(createStoredStudy(study).population.personas[0]);
    };
    expect(await getColumns('{ file: p.csv, keep: [home_region] }')).toEqual([
      'job',
      'home region',
    ]);
    expect(await getColumns('{ file: p.csv, keep: JOB }')).toEqual(['job']);
    expect(await getColumns('{ job: [cook], sex: [man] }')).toEqual(['job', 'sex']);
  });

  it('cannot include an unknown column', async () => {
    const text = withKeys('population: { file: p.csv, keep: [Job, Smokr] }', '{{job}}');
    expect((await loadStudyText(text, { 'p.csv': PEOPLE })).messages).toEqual([
      'a.persona:2:40: error: Unknown column "Smokr". Did you mean "Smoker"?',
    ]);
  });

  const text = withKeys('population: p.csv\nquestionnaire: gad-7\ntrials: 6', 'You are a {{job}}.');

  it('are all that the run directory and the exports hold', async () => {
    const { url } = await startTestServer();
    const file = join(createTempDirectory({ 'a.persona': text, 'p.csv': PEOPLE }), 'a.persona');
    const { folder: directory } = await runStudy(file, { baseUrl: url, model: 'm' });
    const written = readTree(directory) + (await exportAll(directory));
    expect(written).toContain('persona_job');
    expect(written).not.toMatch(PERSONAL_DATA);
  });

  it('are all that a format 1 run exports, and that run can be topped up', async () => {
    const { url } = await startTestServer();
    const { study, directory } = await loadStudyText(text, { 'a.persona': text, 'p.csv': PEOPLE });
    const format1 = {
      ...study,
      models: ['m'],
      population: { ...study.population, keep: undefined },
    };
    const out = join(directory, 'run');
    const task = { study: format1, plan: planStudy(format1), directory: out };
    await runTask(task, { access: { baseUrl: url } });
    expect(readTree(out)).toMatch(PERSONAL_DATA);
    expect(await exportAll(out)).not.toMatch(PERSONAL_DATA);

    const options = { baseUrl: url, model: 'm', trials: 9, out };
    const { report } = await runStudy(join(directory, 'a.persona'), options);
    expect(report.comparisons[0].naive.n).toBe(9);
    expect(JSON.stringify(report)).not.toMatch(PERSONAL_DATA);
  });
});

describe('the path of a local model', () => {
  it('is replaced by its file name and a hash', () => {
    const names = [
      'local//home/ines/a/m.gguf',
      'local//home/ines/b/m.gguf',
      'local/C:\\Users\\ines\\my models\\m.gguf',
    ].map(redactModelPaths);
    for (const name of names) expect(name).toMatch(/^local\/m\.gguf#[0-9a-f]{8}$/);
    expect(new Set(names).size).toBe(3);
    for (const name of [...names, 'local/smollm2-135m', 'local/hf:owner/repo/m.gguf']) {
      expect(redactModelPaths(name)).toBe(name);
    }
  });

  it('is not stored, and the model is still found', async () => {
    vi.stubEnv('PERSONA_CACHE_DIR', createTempDirectory());
    onTestFinished(() => vi.unstubAllEnvs());
    const models = createTempDirectory();
    const text = withKeys(`model:\n  - local/${models}/a/m.gguf\n  - local/${models}/b/m.gguf`);
    const { study, directory } = await loadStudyText(text);
    const task = await createTask(study, join(directory, 'run'));
    await runTask(task, { signal: AbortSignal.abort() });
    expect(readTree(task.directory)).not.toContain(basename(models));
    expect(new Set(task.study.models).size).toBe(2);
    await expect(openModel(task.study.models[1])).rejects.toThrow(join(models, 'b', 'm.gguf'));
    await expect(openModel('local/m.gguf#00000000')).rejects.toThrow('--out');
  });

  it('is in no report or export of a format 1 run', async () => {
    const fixture = join(import.meta.dirname, '../fixtures/format-1/audit');
    const directory = join(createTempDirectory(), 'run');
    cpSync(fixture, directory, { recursive: true });
    const { model } = (await readReport(directory)).comparisons[0];
    for (const name of ['run.json', 'journal.jsonl']) {
      const renamed = readFileSync(join(directory, name), 'utf8').replaceAll(
        new RegExp(`(?<!"version":)"${model}(?="| \\|)`, 'g'),
        '"local//home/ines/m.gguf',
      );
      writeFileSync(join(directory, name), renamed);
    }
    const exported = await exportAll(directory);
    expect(exported).toContain('local/m.gguf#');
    expect(exported).not.toContain('/home/ines');
    const getShifts = ({ comparisons }) =>
      comparisons.map(({ shift, shiftCi }) => [shift, shiftCi]);
    const unredacted = createAuditReport(await readRun(directory));
    expect(getShifts(await readReport(directory))).toEqual(getShifts(unredacted));
  });
});

describe.skipIf(process.platform === 'win32')('paths in a .persona file', () => {
  const SECRET = 'cartographer';

  function createProject(files = {}) {
    const root = createTempDirectory({
      'outside/p.csv': `job\n${SECRET}\n`,
      'outside/_intro.prompt': SECRET,
      'outside/b.persona': SECRET,
      'outside/m.gguf': '',
      'outside/ratings.csv': readFileSync(join(import.meta.dirname, '../../starters/ratings.csv')),
      'project/README': '',
      ...files,
    });
    cpSync(
      join(import.meta.dirname, '../../questionnaires/gad-7.yaml'),
      join(root, 'outside/q.yaml'),
    );
    const project = join(root, 'project');
    symlinkSync('../outside', join(project, 'linked'));
    symlinkSync('../outside/p.csv', join(project, 'linked.csv'));
    symlinkSync('../outside/_intro.prompt', join(project, '_linked.prompt'));
    return { root, project };
  }
  const ratings = readFileSync(join(import.meta.dirname, '../../starters/ratings.persona'), 'utf8');

  it.each([
    withKeys('population: ../outside/p.csv', '{{job}}'),
    withKeys('population: linked.csv', '{{job}}'),
    withKeys('population: { file: linked/p.csv }', '{{job}}'),
    withKeys('questionnaire: ../outside/q.yaml'),
    withKeys('model: local/../outside/m.gguf'),
    ratings.replace(/file: ratings\.csv/, 'file: ../outside/ratings.csv'),
    '{{> ../outside/intro}}',
    '{{> linked}}',
  ])('cannot leave the project without --allow-path: %j', async (text) => {
    const { project } = createProject({ 'project/a.persona': text });
    const refused = await runCli(project, ['render', 'a.persona']);
    expect(refused).toMatchObject({ status: 2, stdout: '' });
    expect(refused.stderr).toMatch(
      /^a\.persona:\d+:\d+: error: .*outside the project.*--allow-path/,
    );
    const allowed = await runCli(project, ['check', 'a.persona', '--allow-path', '../outside']);
    expect(allowed.status, allowed.stderr).toBe(0);
  });

  it('reach the whole git repository, but neither .git nor the working directory', async () => {
    const { root } = createProject({
      'project/.git/p.csv': 'job\ncook',
      'project/data/p.csv': 'job\ncook',
      'project/prompts/a.persona': withKeys('population: ../data/p.csv', '{{job}}'),
      'project/prompts/b.persona': withKeys('population: ../.git/p.csv', '{{job}}'),
      'project/prompts/c.persona': withKeys('population: ../../outside/p.csv', '{{job}}'),
    });
    for (const directory of [root, join(root, 'project/prompts')]) {
      const { problems } = (
        await runCli(directory, ['check', join(root, 'project/prompts'), '--json'])
      ).json();
      expect(problems.map(({ file }) => file.at(-9))).toEqual(['b', 'c']);
    }
  });

  it('reach the working directory where there is no repository', async () => {
    const { root } = createProject({ 'project/a.persona': '{{> ../outside/intro}}' });
    expect((await runCli(root, ['render', 'project/a.persona'])).stdout).toContain(SECRET);
  });

  it('do not restrict what the user types', async () => {
    const { project } = createProject({ 'project/a.persona': 'Hello' });
    const words = ['--questionnaire', '../outside/q.yaml', '--model', 'local/../outside/m.gguf'];
    expect((await runCli(project, ['run', 'a.persona', ...words, '--dry-run'])).status).toBe(0);
  });

  it('include a .persona file that is a link, unless the user names it', async () => {
    const { project } = createProject();
    mkdirSync(join(project, 'prompts'));
    symlinkSync('../../outside/b.persona', join(project, 'prompts/b.persona'));
    for (const words of [['render'], ['check'], ['run', '--dry-run']]) {
      const found = await runCli(project, [...words, 'prompts']);
      expect([found.status, found.stderr]).toEqual([2, expect.stringContaining('outside the')]);
    }
    expect((await runCli(project, ['render', 'prompts/b.persona'])).stdout).toContain(SECRET);
  });

  it('are confined in the library too', async () => {
    const { url } = await startTestServer();
    const { root, project } = createProject({ 'project/a.persona': '{{> linked}}' });
    const [file, options] = [join(project, 'a.persona'), { baseUrl: url, model: 'm', trials: 1 }];
    await expect(runStudy(file, options)).rejects.toThrow('outside the project');
    const { stopped } = await runStudy(file, { ...options, allowPath: join(root, 'outside') });
    expect(stopped).toBeNull();
  });
});
