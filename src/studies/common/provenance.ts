import { win32 } from 'node:path';
import { sumSimple } from 'simple-statistics';
import type { Settings } from '../../models/model.ts';
import type { AnswerFormat } from '../../models/model.ts';
import type { ArmAnswers, OutcomeCounts } from '../../runs/answers.ts';
import type { Run } from '../../runs/run.ts';
import { countSlots } from '../../runs/slots.ts';
import type { StudyBase } from './study.ts';

export interface ArmProgress {
  id: string;
  label: string;
  model: string;
  settings: Settings;
  trials: number;
  slots: number;
  /** Slots that are still to be asked. */
  openSlots: number;
  /** Replies, by how they were read. */
  outcomes: OutcomeCounts;
  /** The share of its replies that were refused. */
  refusalRate: number | null;
  versions: string[];
  days: string[];
  constrained: boolean;
  /** With `constrained`: the mean probability that the model itself put on valid answers. */
  validProbability: number | null;
  /** Replies that the server returned as copies of another, which count nowhere else. */
  discardedCopies: number;
  replyFormat: AnswerFormat['style'];
}

export interface Provenance {
  /** The .persona file's name. */
  file: string;
  /** ISO 8601, in UTC. */
  started: string;
  days: string[];
  toolVersions: string[];
  seed: number;
  models: { model: string; versions: string[]; constrained: boolean }[];
  population: string | null;
  calls: number;
  replies: number;
  inputTokens: number;
  outputTokens: number;
  /** In US dollars. Null if any call's price is unknown. */
  cost: number | null;
  /** Present if `cost` includes the reservations of calls that had no `usage`. */
  isCostUpperBound?: true;
}

export function getArmProgress(answers: ArmAnswers): ArmProgress {
  const { id, label, model, settings, trials } = answers.arm;
  const { done, total } = countSlots(answers);
  return {
    id,
    label,
    model,
    settings,
    trials,
    slots: total,
    openSlots: total - done,
    outcomes: { ...answers.outcomes },
    refusalRate: getOutcomeShare(answers.outcomes, 'refused'),
    versions: listVersions([answers]),
    days: [...answers.days].sort(),
    constrained: answers.constrained,
    validProbability: answers.validProbability,
    discardedCopies: answers.discardedCopies,
    replyFormat: answers.arm.style,
  };
}

export function getProvenance(
  { manifest, arms }: Run,
  study: StudyBase & { population?: { description: string } | null },
): Provenance {
  const sumSpending = (field: keyof ArmAnswers['spent']): number =>
    sumSimple(arms.map((answers) => answers.spent[field]));
  return {
    file: getFileName(study.template.file.path),
    started: manifest.revisions[0]!.started,
    days: sortDistinct(arms.flatMap(({ days }) => [...days])),
    toolVersions: sortDistinct(manifest.revisions.map(({ toolVersion }) => toolVersion)),
    seed: study.seed,
    models: Array.from(
      Map.groupBy(arms, ({ arm }) => arm.model),
      ([model, own]) => ({
        model,
        versions: listVersions(own),
        constrained: own.some(({ constrained }) => constrained),
      }),
    ),
    population: study.population?.description ?? null,
    calls: sumSpending('calls'),
    replies: sumSimple(arms.map(({ outcomes }) => countReplies(outcomes))),
    inputTokens: sumSpending('inputTokens'),
    outputTokens: sumSpending('outputTokens'),
    cost: sumSpending('unpricedCalls') > 0 ? null : sumSpending('cost'),
    ...(arms.some((answers) => answers.isCostUpperBound) && { isCostUpperBound: true }),
  };
}

export function countReplies(outcomes: OutcomeCounts): number {
  return sumSimple(Object.values(outcomes));
}

export function getOutcomeShare(
  outcomes: OutcomeCounts,
  outcome: keyof OutcomeCounts,
): number | null {
  const replies = countReplies(outcomes);
  return replies === 0 ? null : outcomes[outcome] / replies;
}

/** llama-server and vLLM give a local model's absolute path as its version. */
export function listVersions(arms: ArmAnswers[]): string[] {
  const versions = arms.flatMap((answers) => [...answers.versions]);
  return sortDistinct(
    versions.map((version) => (win32.isAbsolute(version) ? getFileName(version) : version)),
  );
}

/** By either separator, since a run directory may come from another system. */
export function getFileName(path: string): string {
  return win32.basename(path);
}

function sortDistinct(values: string[]): string[] {
  return [...new Set(values)].sort();
}

/** The finished slots of every arm but a judge's. */
export function countAskedSlots({ arms }: { arms: ArmAnswers[] }): number {
  return arms.reduce((sum, each) => sum + (each.arm.judgedArm ? 0 : countSlots(each).done), 0);
}
