/** A persona's data may hold names and addresses. A run stores only what its prompts depend on. */
import { InputError } from '../../input/problem.ts';
import type { Value, Variables } from '../../persona/template.ts';
import { isDictionary, ORDER_KEY } from '../../prompts/runtime/values.ts';
import type { Plan, PlannedArm } from '../../runs/plan.ts';
import type { StudyBase } from './study.ts';

/** The prompts that `variables` give, as one text. Null if they lack a variable. */
export type Renderer = (variables: Variables) => string | null;

/** Keys joined by a character that none has. The items of a list share their paths. */
type Path = string;
const SEPARATOR = '\0';

/**
 * Finds the paths that the samples' prompts depend on: a path is used if removing it changes one.
 * `kept` are dotted paths to keep whole. Returns a function that drops the other paths.
 */
export function createPruner(
  samples: Iterable<[Variables, Renderer]>,
  kept: readonly string[],
): (variables: Variables) => Variables {
  const used = new Set<Path>();
  const roots = kept.flatMap((path) => [path, path.replaceAll('.', SEPARATOR)]);
  const isKept = (path: Path): boolean =>
    roots.some(
      (root) =>
        `${root}${SEPARATOR}`.startsWith(path + SEPARATOR) || path.startsWith(root + SEPARATOR),
    );
  const prune = (variables: Variables, paths = used): Variables =>
    pickPaths(variables, '', (path) => paths.has(path) || isKept(path)) as Variables;

  for (const [variables, render] of samples) {
    const expected = render(variables);
    if (render(prune(variables)) === expected) continue;
    const paths = new Set(listPaths(variables, ''));
    const removed: Path[] = [];
    for (const path of [...paths].filter((each) => !used.has(each) && !isKept(each))) {
      paths.delete(path);
      if (removed.some((outer) => path.startsWith(outer + SEPARATOR))) continue;
      if (render(prune(variables, paths)) === expected) removed.push(path);
      else paths.add(path);
    }
    for (const path of paths) used.add(path);
  }
  return (variables) => prune(variables);
}

/** Parents come before their children. */
function listPaths(value: Value, prefix: string): Path[] {
  if (Array.isArray(value)) return value.flatMap((item) => listPaths(item, prefix));
  if (!isDictionary(value)) return [];
  return Object.entries(value).flatMap(([key, entry]) =>
    key === ORDER_KEY ? [] : [prefix + key, ...listPaths(entry, prefix + key + SEPARATOR)],
  );
}

function pickPaths(value: Value, prefix: string, isPicked: (path: Path) => boolean): Value {
  if (Array.isArray(value)) return value.map((item) => pickPaths(item, prefix, isPicked));
  if (!isDictionary(value)) return value;
  const entries = Object.entries(value).flatMap(([key, entry]): [string, Value][] => {
    if (key === ORDER_KEY)
      return [[key, (entry as string[]).filter((each) => isPicked(prefix + each))]];
    return isPicked(prefix + key)
      ? [[key, pickPaths(entry, prefix + key + SEPARATOR, isPicked)]]
      : [];
  });
  return Object.fromEntries(entries);
}

/** The first prompt of one trial of each arm, as a `Renderer` gives it. */
export function renderFirstPrompts(arms: readonly PlannedArm[], trial: number): string | null {
  try {
    const messages = arms.flatMap((planned) =>
      trial < planned.arm.trials ? planned.prompt(trial, 0).messages : [],
    );
    return JSON.stringify(messages.map(({ role, content }) => [role, content]));
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

/** The variables of a `persona` file that the study's prompts depend on. */
export function pickUsedVariables<Own extends StudyBase>(
  study: Own,
  createPlan: (study: Own) => Plan,
): Variables {
  const armsByCandidate = new Map<string, PlannedArm[]>();
  const getArms = (variables: Variables): PlannedArm[] => {
    const key = JSON.stringify(variables);
    if (!armsByCandidate.has(key)) {
      const { arms } = createPlan({ ...study, variables, models: study.models.slice(0, 1) });
      armsByCandidate.set(
        key,
        arms.filter(({ dependency }) => !dependency),
      );
    }
    return armsByCandidate.get(key)!;
  };
  const trialCounts = getArms(study.variables).map(({ arm, variesByTrial }) =>
    variesByTrial ? arm.trials : 1,
  );
  const samples = Array.from(
    { length: Math.max(1, ...trialCounts) },
    (_, trial): [Variables, Renderer] => [
      study.variables,
      (candidate) =>
        renderFirstPrompts(
          getArms(candidate).filter(({ variesByTrial }) => variesByTrial || trial === 0),
          trial,
        ),
    ],
  );
  return createPruner(samples, [])(study.variables);
}
