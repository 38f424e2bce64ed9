import type { Settings } from '../../models/model.ts';
import type { TemplateSource, Variables } from '../../persona/template.ts';
import type { Plan, PlannedArm } from '../../runs/plan.ts';
import type { Manifest } from '../../runs/records.ts';

/** One wording of the prompt. */
export interface Variant {
  name: string;
  variables: Variables;
}

/**
 * A checked file with everything that it refers to, as plain JSON. Planning it needs no other
 * file. Run directories store it, so a change needs a format migration.
 */
export interface StudyBase {
  template: TemplateSource;
  /** Empty if the file names none and none has been chosen yet. */
  models: string[];
  settings: Settings;
  seed: number;
  /** The front matter's `persona`. */
  variables: Variables;
  /** `variables` are from a file, of which a run stores only what its prompts use. */
  hasPersonaFile?: true;
  /** Empty if the file has one wording. */
  variants: Variant[];
}

export interface Study extends StudyBase {
  /** The name of its `StudyKind`. */
  kind: string;
  /** From `expect`, in a kind that has it. A stored run can be checked against other ones. */
  expectations?: object;
}

/**
 * An arm that names a model of its own keeps it. A study that names no model yet is planned for the
 * model "", so that it can be previewed.
 */
export function planForEachModel<Design>(
  { models, seed }: StudyBase,
  getArms: (model: string) => PlannedArm<Design>[],
): Plan<Design> {
  return {
    seed,
    arms: (models.length ? models : ['']).flatMap((model) =>
      getArms(model).map((planned) => ({
        ...planned,
        arm: {
          ...planned.arm,
          model: planned.arm.model || model,
          id: `${model} | ${planned.arm.id}`,
        },
      })),
    ),
  };
}

/** The last entry with each key, at the index of the first. */
export function deduplicateBy<Entry>(entries: Entry[], key: (entry: Entry) => unknown): Entry[] {
  return [...new Map(entries.map((entry) => [key(entry), entry])).values()];
}

export function getLatestStudy<Own>({ revisions }: Manifest<Own>): Own {
  return revisions.at(-1)!.study;
}

/** Joins the parts of an arm's id or label, without those that are null or undefined. */
export function joinParts(
  separator: string,
  ...parts: (string | number | null | undefined)[]
): string {
  return parts.filter((part) => part != null).join(separator);
}
