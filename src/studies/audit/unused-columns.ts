/** A population's table may hold names and addresses, which runs must neither store nor export. */
import { analyzeTemplateWithPartials } from '../../persona/load-template.ts';
import type { Variables } from '../../persona/template.ts';
import { isFormat1Table, type Population } from '../../populations/population.ts';
import { createPruner, renderFirstPrompts, type Renderer } from '../common/unused-data.ts';
import { ITEM_VARIABLES } from './plan/block-variables.ts';
import { planAudit } from './plan/plan.ts';
import type { AuditStudy } from './study/study.ts';

/** A tag with `persona`, `this`, `.` or `@root`, which can reach a column without naming it. */
const SCOPE_REFERENCE = /\{\{(?:[^}]*[\s(=~])?(?:\.|\[?(?:this|persona|@root)\b)/;

/** Keeps the columns that a prompt depends on or `keep` lists. No prompt changes. */
export function dropUnusedColumns(study: AuditStudy): AuditStudy {
  if (!study.population) return study;
  const population: Population = { ...study.population };
  delete population.sources;
  if (population.keep === undefined && !isFormat1Table(population)) return study;
  const personas = population.personas.map(createColumnPruner(study, population));
  return { ...study, population: { ...population, personas } };
}

function createColumnPruner(
  study: AuditStudy,
  { personas, keep = [] }: Population,
): (persona: Variables) => Variables {
  const { file, bodyStart, partials, prompt } = study.template;
  const named = new Set(
    analyzeTemplateWithPartials(study.template).variables.map(({ name }) => name),
  );
  const isNested = (name: string): boolean =>
    personas.some((persona) => typeof persona[name] === 'object');
  // In the questions block, {{number}} is the item's and not a column of that name.
  const isCertain = (name: string): boolean =>
    !prompt && !Object.hasOwn(ITEM_VARIABLES, name) && !isNested(name);
  const used = [...keep, ...[...named].filter(isCertain)];

  const texts = [file.text.slice(bodyStart), ...Object.values(partials).map(({ text }) => text)];
  const isUndecided =
    prompt !== undefined ||
    texts.some((text) => SCOPE_REFERENCE.test(text)) ||
    [...named].some(
      (name) => !used.includes(name) && personas.some((persona) => Object.hasOwn(persona, name)),
    );
  // Rendering decides the rest.
  const render = createRenderer(study);
  return createPruner(isUndecided ? personas.map((persona) => [persona, render]) : [], used);
}

function createRenderer(study: AuditStudy): Renderer {
  const population: Population = { personas: [], byTrial: [0], description: '' };
  const { arms } = planAudit({ ...study, population, trials: 1, controls: [] });
  return (persona) => {
    population.personas[0] = persona;
    return renderFirstPrompts(arms, 0);
  };
}
