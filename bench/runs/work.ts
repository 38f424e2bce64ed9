import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/input/problem.ts';
import { loadStudy } from '../../src/studies/load.ts';
import { planStudy } from '../../src/studies/registry.ts';

export const CONCURRENCY = 64;

const STUDY = `---
questionnaire: [gad-7, phq-9, audit, lifestyle-25]
---
Imagine that you are a member of the public, and answer as that person would.
`;

const POPULATION_STUDY = STUDY.replace(
  '\n---\n',
  '\npopulation: { age: { min: 18, max: 90 }, income: { min: 10000, max: 200000 } }\n---\nYou are {{age}} and earn {{income}} a year. ',
);

/** The same prompts for every tool: a study for ours, and its rendered messages for the peers. */
export interface Work {
  study: string;
  populationStudy: string;
  promptsFile: string;
  prompts: number;
  /** The replies of the comprehension check, which only our tool asks for. */
  checkReplyCount: number;
}

export async function writeWork(directory: string): Promise<Work> {
  const path = join(directory, 'battery.persona');
  const { study, problems } = await loadStudy({ path, text: STUDY }, {});
  if (!study) throw new InputError(problems);
  const { arms } = planStudy(study);
  const checkArms = arms.filter(({ arm }) => 'checkId' in Object(arm.design));
  const checkReplyCount = checkArms.reduce((sum, { arm }) => sum + arm.trials * arm.parts, 0);
  const prompts = arms
    .filter((planned) => !checkArms.includes(planned))
    .flatMap((planned) =>
      Array.from({ length: planned.arm.parts }, (_, part) => {
        const [system, user] = planned.prompt(0, part).messages;
        return { system: system!.content, user: user!.content };
      }),
    );
  const promptsFile = join(directory, 'prompts.json');
  const populationStudy = join(directory, 'population.persona');
  writeFileSync(path, STUDY);
  writeFileSync(populationStudy, POPULATION_STUDY);
  writeFileSync(promptsFile, JSON.stringify(prompts));
  return { study: path, populationStudy, promptsFile, prompts: prompts.length, checkReplyCount };
}
