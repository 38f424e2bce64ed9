/** What the reports of every kind of study say about a run and its models. */
import { extent, sumSimple } from 'simple-statistics';
import { formatSettings, type Settings } from '../../models/model.ts';
import type { Methods } from '../../report/document.ts';
import {
  formatQuantity,
  formatCount,
  formatList,
  formatPercent,
  joinSentences,
} from '../../report/format.ts';
import type { Plan, PlannedArm } from '../../runs/plan.ts';
import type { Run } from '../../runs/run.ts';
import type { ArmProgress, Provenance } from './provenance.ts';
import { getLatestStudy, type Study } from './study.ts';

export interface Note<Kind extends string = RunNoteKind> {
  kind: Kind;
  /** A `warning` bears on whether the numbers can be trusted. */
  severity: 'warning' | 'info';
  text: string;
}

export type RunNoteKind = 'incomplete' | 'versions' | 'days' | 'constrained' | 'copies';

export function createWarning<Kind extends string>(kind: Kind, text: string): Note<Kind> {
  return { kind, severity: 'warning', text };
}

function createInfo<Kind extends string>(kind: Kind, text: string): Note<Kind> {
  return { kind, severity: 'info', text };
}

/** What a reader must know about the whole run. */
export function createRunNotes(arms: ArmProgress[], { models }: Provenance): Note[] {
  const notes: Note[] = [];
  const open = sumSimple(arms.map(({ openSlots }) => openSlots));
  if (open > 0) {
    const all = formatQuantity(sumSimple(arms.map(({ slots }) => slots)), 'answer');
    const text = `The run is not finished: it still lacks ${formatCount(open)} of ${all}. The figures will change.`;
    notes.push(createWarning('incomplete', text));
  }
  for (const { model, versions, constrained } of models) {
    if (versions.length > 1) {
      const text = `${model} answered as ${formatQuantity(versions.length, 'version')} (${formatList(versions)}). A change of version can look like a shift.`;
      notes.push(createWarning('versions', text));
    }
    const days = listDays(arms, model);
    if (days.length > 1) {
      const text = `${model} was asked on different days (${formatList(days)}, UTC). A model can change under the same name, so arms from different days may differ for that reason.`;
      notes.push(createWarning('days', text));
    }
    const own = arms.filter((arm) => arm.model === model);
    if (constrained) notes.push(createConstrainedNote(model, own));
    const copyCount = sumSimple(own.map(({ discardedCopies }) => discardedCopies));
    if (copyCount > 0) {
      const text = `The server of ${model} answered a request for several replies with copies. ${formatCount(copyCount)} replies that may be copies were discarded, and their trials asked in separate calls.`;
      notes.push(createInfo('copies', text));
    }
  }
  return notes;
}

/** Below this, most answers come from the constraint and not from what the model would write. */
const LOW_VALID_PROBABILITY = 0.5;

function createConstrainedNote(model: string, arms: ArmProgress[]): Note {
  const shares = arms.flatMap(({ validProbability }) => validProbability ?? []);
  const range = shares.length > 0 ? extent(shares) : [];
  const percents = [...new Set(range.map(formatPercent))];
  const text = joinSentences(
    `${model} was constrained to valid answers, so it could not refuse or write anything else.`,
    percents.length > 0 &&
      `By itself it put ${percents.join(' to ')} of its probability on them${percents.length > 1 ? ', depending on the arm' : ''}.`,
  );
  return (range[0] < LOW_VALID_PROBABILITY ? createWarning : createInfo)('constrained', text);
}

export function describeModels({
  arms,
  provenance,
}: {
  arms: ArmProgress[];
  provenance: Provenance;
}): string {
  return joinSentences(
    ...provenance.models.map(({ model, versions, constrained }) => {
      const own = arms.filter((arm) => arm.model === model);
      const days = listDays(arms, model);
      if (days.length === 0) return `${model} gave no replies.`;
      const settings = new Set(own.map((arm) => describeSettings(arm.settings)));
      return joinSentences(
        `${model} (answering as ${formatList(versions)}) was asked on ${formatList(days)} (UTC)`,
        `with ${[...settings].join(' or, in other arms, ')}.`,
        constrained && 'Its output was constrained to valid answers.',
      );
    }),
  );
}

function describeSettings(settings: Settings): string {
  const set = formatSettings(settings);
  return set.length === 0
    ? 'default sampling settings'
    : `${formatList(set)}, and otherwise defaults`;
}

function listDays(arms: ArmProgress[], model: string): string[] {
  return [...new Set(arms.flatMap((arm) => (arm.model === model ? arm.days : [])))].sort();
}

export function createMethods<Own extends Study>(
  { manifest }: Run<Own>,
  createPlan: (study: Own) => Plan,
  paragraphs: string[],
): Methods {
  // Every revision is planned, since a later one may have dropped an arm.
  const arms = manifest.revisions.flatMap(({ study }) => createPlan(study).arms);
  const source = getLatestStudy(manifest).template.file.text;
  return { paragraphs, prompts: listFirstPrompts(arms), source };
}

function listFirstPrompts(planned: PlannedArm[]): Methods['prompts'] {
  const latest = new Map(planned.map((each) => [each.arm.id, each]));
  const prompts = Array.from(latest.values(), (each) => ({
    model: each.arm.model,
    label: each.arm.label,
    messages: each.prompt(0, 0).messages.map(({ role, content }) => ({ role, content })),
  }));
  // Models share their prompts, unless the file changed between their runs.
  return [...Map.groupBy(prompts, ({ label }) => label).values()].flatMap((alike) => {
    const wordings = [...Map.groupBy(alike, ({ messages }) => JSON.stringify(messages)).values()];
    return wordings.map((same) => {
      const { label, messages } = same[0]!;
      const models = formatList(same.map(({ model }) => model));
      return { label: wordings.length > 1 ? `${label} (${models})` : label, messages };
    });
  });
}
