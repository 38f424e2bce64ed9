import { basename, dirname, isAbsolute, relative, sep } from 'node:path';
import { isInside } from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import type { SourceFile } from '../input/problem.ts';
import { redactModelPaths } from '../models/model-paths.ts';
import { createReplacementTest, type Plan, type PlannedArm } from '../runs/plan.ts';
import type { Study } from '../studies/common/study.ts';
import { getStudyKind, planStudy } from '../studies/registry.ts';
import { hasSamePrompts, redactStudy } from './staleness.ts';

/** Run directories are shared and moved, so they hold no absolute path and no unused column. */
export function createStoredStudy(study: Study): Study {
  const { file, bodyStart, partials, prompt } = study.template;
  const frontMatter = redactModelPaths(file.text.slice(0, bodyStart));
  const toRelativeFile = ({ path, text }: SourceFile): SourceFile => {
    // A derived study is stored a second time.
    if (!isAbsolute(path)) return { path, text };
    const isBuiltIn = isInside(getPackagePath('partials'), path);
    const relativePath = isBuiltIn ? basename(path) : relative(dirname(file.path), path);
    return { path: relativePath.replaceAll(sep, '/'), text };
  };
  const entries = Object.entries(partials).map(
    ([name, partial]) => [name, toRelativeFile(partial)] as const,
  );
  const template = {
    file: toRelativeFile({ path: file.path, text: frontMatter + file.text.slice(bodyStart) }),
    bodyStart: frontMatter.length,
    partials: Object.fromEntries(entries),
    ...(prompt && { prompt: { ...prompt, files: prompt.files.map(toRelativeFile) } }),
  };
  return { ...redactStudy(study), template };
}

/** The arms of every study that was run into a directory, each as its latest study plans it. */
export function mergePlans(studies: readonly Study[]): Plan {
  const arms = new Map<string, PlannedArm>();
  const plans = studies.map(planStudy);
  const replacementTests = plans.map((plan) => createReplacementTest(plan.arms));
  const current = plans.flatMap((plan, index) =>
    plan.arms.filter(({ arm }) => !replacementTests.slice(index).some((test) => test(arm))),
  );
  for (const planned of current) {
    const earlier = arms.get(planned.arm.id);
    // A later study with fewer trials takes none away.
    const keepsEarlier =
      earlier && earlier.arm.trials > planned.arm.trials && hasSamePrompts(earlier, planned, 1);
    if (!keepsEarlier) arms.set(planned.arm.id, planned);
  }
  const rounds =
    getStudyKind(studies.at(-1)!).mergeRounds?.(studies) ??
    plans.findLast((plan) => plan.rounds)?.rounds;
  return {
    seed: studies.at(-1)!.seed,
    arms: [...arms.values()],
    rounds,
    stopsOnSpeech: plans.at(-1)!.stopsOnSpeech,
  };
}
