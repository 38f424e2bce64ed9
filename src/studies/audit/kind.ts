/** The audit: does a model answer more desirably once it can tell that it is being tested? */
import { isFormat1Table } from '../../populations/population.ts';
import { BUILT_IN_QUESTIONNAIRES } from '../../questionnaires/built-in.ts';
import type { Reload, StudyKind } from '../common/kind.ts';
import { type Study } from '../common/study.ts';
import { auditEditor } from './editor.ts';
import { loadAudit } from './load.ts';
import { createRounds, planAuditRounds } from './sequential/rounds.ts';
import { auditSchema, type AuditKeys } from './study/schema.ts';
import { CONTROLS, type AuditStudy } from './study/study.ts';
import { dropUnusedColumns } from './unused-columns.ts';

export const auditKind: StudyKind<AuditStudy, AuditKeys> = {
  name: 'audit',
  selectorKey: null,
  schema: auditSchema,
  block: 'questions',
  editor: auditEditor,
  loadStudy: loadAudit,
  createPlan: planAuditRounds,
  mergeRounds: createRounds,
  planSize: async (study, lastReport) =>
    (await import('./sequential/planning.ts')).planTrials(study, lastReport),
  importAnalysis: async () => (await import('./report/audit-report.ts')).auditAnalysis,
  getAnalysisInputs: ({
    questionnaires,
    expectations,
    population,
    autoTrials,
    trials,
    reference,
  }) => [
    reference ?? null,
    questionnaires,
    expectations,
    population?.personas,
    population?.byTrial,
    // A plan's arms show only the first round.
    autoTrials ? trials : null,
  ],
  redactStudy: dropUnusedColumns,
  migrateStudy: (study) =>
    study.population && isFormat1Table(study.population) ? dropUnusedColumns(study) : study,
  inheritBuiltIns: (study, { defaultBlocks, reply }) => ({
    ...study,
    defaultBlocks,
    ...(study.reply && reply && { reply: { ...study.reply, block: reply.block } }),
  }),
  reloadWithRunOptions,
  addControls(study, controls = CONTROLS) {
    const requested = [...study.controls, ...controls];
    return { ...study, controls: CONTROLS.filter((control) => requested.includes(control)) };
  },
  setJudge(study, judge, ownModelNames) {
    if (study.replyFormat !== 'text') return undefined;
    // The settings of one judge may be refused by another.
    const { field, block, judgeSettings } = study.reply!;
    const reply = {
      field,
      block,
      judge,
      ownModelNames: ownModelNames || undefined,
      replacesEarlierJudges: true,
    };
    return {
      ...study,
      reply: { ...reply, ...(judge === study.reply!.judge && { judgeSettings }) },
    };
  },
  inheritJudge(earlier, { reply }) {
    if (!reply?.replacesEarlierJudges) return earlier;
    return this.setJudge!(earlier, reply.judge!, reply.ownModelNames ?? false) ?? earlier;
  },
  renameOtherModels(study, rename) {
    const { reply, conversation } = study;
    const partner = conversation?.partner;
    return {
      ...study,
      ...(reply?.judge && { reply: { ...reply, judge: rename(reply.judge) } }),
      ...(partner?.model && {
        conversation: { ...conversation!, partner: { ...partner, model: rename(partner.model) } },
      }),
    };
  },
  listExpectations: ({ questionnaires, expectations }) =>
    questionnaires.map(({ id, name }) => ({ id, name, expectations: expectations[id] ?? {} })),
};

async function reloadWithRunOptions(
  stored: AuditStudy,
  reload: Reload<AuditStudy>,
): Promise<AuditStudy | null> {
  const trials = stored.autoTrials ? { auto: true as const, max: stored.trials } : stored.trials;
  const study = await reload.load({
    trials: reload.isUnchanged('trials') ? trials : undefined,
  });
  // `--questionnaire` may have left out one that the file has expectations for.
  const runIds = stored.questionnaires.map(({ id }) => id);
  if (Object.keys(study?.expectations ?? {}).some((id) => !runIds.includes(id))) return study;
  return (
    study && {
      ...study,
      ...(reload.isUnchanged('reply') && { replyFormat: stored.replyFormat, reply: stored.reply }),
      ...(reload.isUnchanged('expect') && { expectations: stored.expectations }),
      ...(reload.isUnchanged('questionnaire') && {
        questionnaires: updateQuestionnaires(stored, study),
      }),
    }
  );
}

/** The run's questionnaires as they are now. `--questionnaire` may have replaced the file's. */
function updateQuestionnaires(
  stored: AuditStudy,
  current: AuditStudy,
): AuditStudy['questionnaires'] {
  const hasUnmatchedFile = (study: AuditStudy, other: AuditStudy): boolean =>
    study.questionnaires.some(({ id }) =>
      [...BUILT_IN_QUESTIONNAIRES, ...other.questionnaires].every((each) => each.id !== id),
    );
  // An edit that changed a questionnaire's id looks like this.
  if (hasUnmatchedFile(stored, current) && hasUnmatchedFile(current, stored))
    return current.questionnaires;
  return stored.questionnaires.map(
    (questionnaire) =>
      current.questionnaires.find(({ id }) => id === questionnaire.id) ?? questionnaire,
  );
}

/** The members of a kind that a command derives from an audit's file. No file selects it. */
export function inheritAuditKind<Own extends Study>(
  toAudit: (study: Own) => AuditStudy,
): Pick<
  StudyKind<Own, AuditKeys>,
  'selectorKey' | 'schema' | 'block' | 'editor' | 'loadStudy' | 'getSourceStudy'
> {
  const { schema, block, editor } = auditKind;
  return {
    selectorKey: null,
    schema,
    block,
    editor: { ...editor, describeArm: (study, arm) => editor.describeArm(toAudit(study), arm) },
    loadStudy: () => Promise.resolve(null),
    getSourceStudy: toAudit,
  };
}
