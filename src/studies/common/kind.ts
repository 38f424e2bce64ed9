/** What a kind of study provides. docs/architecture.md shows how to add one. */
import type * as z from 'zod';
import type { FileSource } from '../../input/files.ts';
import type { BuiltInPartial } from '../../persona/load-template.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import type { TidyTable } from '../../report/export/csv.ts';
import type { AnyReport } from '../../report/document.ts';
import type { Arm, Plan, Rounds } from '../../runs/plan.ts';
import type { Run } from '../../runs/run.ts';
import type { LoadContext, Overrides } from './load-context.ts';
import type { CommonKeys } from './schema.ts';
import type { Study, StudyBase } from './study.ts';

export interface StudyKind<Own extends Study = Study, Keys extends CommonKeys = CommonKeys> {
  name: Own['kind'];
  /** The front matter key that selects it. The first kind with none is the default. */
  selectorKey: string | null;
  schema: z.ZodType<Keys>;
  /** The partial that lists the options, which its plan adds if the template does not. */
  block: BuiltInPartial;
  editor: KindEditor<Own>;
  /** Null if there is an error, which is then in `context.problems`. */
  loadStudy(
    keys: Keys,
    base: StudyBase,
    analysis: TemplateAnalysis,
    context: LoadContext,
  ): Promise<Own | null>;
  /** Pure and seeded: the preview shows the very prompts that a run sends. */
  createPlan(study: Own): Plan;
  /** A separate entry point, so that checking and previewing a file load no statistics. */
  importAnalysis(): Promise<KindAnalysis<Own>>;
  /** What determines a report, apart from the prompts. A change makes a run stale. */
  getAnalysisInputs(study: Own): unknown;

  /** What the study's size can detect. `lastReport` is of the file's last run, of any kind. */
  planSize?(study: Own, lastReport?: StudyReport): Promise<PlanningEntry[]>;
  /** The rounds of all of a run directory's studies, oldest first. The default is the latest's. */
  mergeRounds?(studies: readonly Own[]): Rounds | undefined;
  /** For a kind that a command derives from a file of another kind: that file's study. */
  getSourceStudy?(study: Own): Study;
  /** Adds what a run directory must hold but a preview cannot wait for. */
  prepareStudy?(study: Own, files: FileSource): Promise<Own>;
  /** The keys that `prepareStudy` changes. They affect no prompt. */
  preparedKeys?: string[];
  /** Removes what no run directory may hold. No prompt changes. */
  redactStudy?(study: Own): Own;
  /** A stored study of an earlier format, as reports are to see it. */
  migrateStudy?(study: Own): Own;
  /** `study` with the built-in wording of the release that stored `stored`. */
  inheritBuiltIns?(study: Own, stored: Own): Own;
  /** Loads the file again with the options of its own that `stored` was run with. */
  reloadWithRunOptions?(stored: Own, reload: Reload<Own>): Promise<Own | null>;
  /** The same study with controls added, all of them by default. */
  addControls?(study: Own, controls?: readonly string[]): Own;
  /** The same study with another judge. Undefined if its replies are not in character. */
  setJudge?(study: Own, judge: string, ownModelNames: boolean): Own | undefined;
  /** `earlier` with the judge of `later`, if `setJudge` made that study. */
  inheritJudge?(earlier: Own, later: Own): Own;
  /** The same study with each model that it names beside `models` renamed. */
  renameOtherModels?(study: Own, rename: (model: string) => string): Own;
  listExpectations?(study: Own): ExpectationGroup[];
}

export interface KindAnalysis<Own extends Study = Study> {
  /** Pure. `quick` is for the provisional reports of a run in progress. */
  analyzeRun(run: Run<Own>, options: { quick?: boolean }): StudyReport;
  createAnswerTable(run: Run<Own>): TidyTable;
  /** For `persona match`: one table for each arm, the default first. Throws an InputError. */
  createRespondentTables?(run: Run<Own>): RespondentTable[];
  compareRuns?(before: Run<Own>, after: Run<Study>): AnyReport;
  /** Whether `addControls` would add any, and whether the report has a result for them to explain. */
  canAddControls?(study: Own): boolean;
  hasResultToExplain?(report: StudyReport): boolean;
  /** Whether a search for a fix can start from the report. */
  hasResultToFix?(report: StudyReport): boolean;
}

/** An arm's answers as a survey's data, with one row for each simulated person. */
export interface RespondentTable extends TidyTable {
  /** Unique in the run, such as "openai/gpt-6, naive". */
  name: string;
  /** The columns that hold the model's answers, by kind. The others describe the persona. */
  ordered: string[];
  nominal: string[];
  /** For those columns: how many rows were asked. */
  askedCounts?: Record<string, number>;
  /** For ordered columns: the words that people's table may hold, each as `word=score`. */
  labels?: Record<string, string[]>;
  /** The column that is equal in rows that are not independent. */
  cluster?: string;
  /** The column of sampling weights. */
  weight?: string;
  /** Why these answers are no measurement, as a sentence. No use then passes. */
  unmeasuredReason?: string;
}

export interface StudyReport extends AnyReport {
  /** No slot is left to ask. */
  complete: boolean;
  /** Made with `quick`. */
  provisional?: boolean;
  /** If false, the exit status is 1. */
  measured: boolean;
  /** Whether every expectation passed. Null if there are none. */
  passed?: boolean | null;
  expectations?: ExpectationOutcome[];
}

/** A kind adds its own fields, which `--dry-run --json` prints. */
export interface PlanningEntry {
  text: string;
}

/** The result of one test of an `ExpectationGroup`. */
export interface ExpectationOutcome {
  questionnaire: string;
  name: string;
  label: string;
  status: string;
  message: string;
}

/** The expectations on one questionnaire, each with its limit. */
export interface ExpectationGroup {
  id: string;
  name: string;
  expectations: object;
}

export interface Reload<Own> {
  /** Whether the file has this front matter key as it was at the run. */
  isUnchanged(key: string): boolean;
  /** Null if the file has errors, or is now of another kind. */
  load(overrides: Overrides): Promise<Own | null>;
}

/** What the editors offer for a kind, beyond its schema. Key paths are dotted and in lower case. */
export interface KindEditor<Own extends Study = Study> {
  /** The key whose `file` is a table, whose columns are variables. */
  tableKey: string;
  /** Keys whose values are that table's columns, and keys whose own keys are. */
  columnValueKeys: string[];
  columnMapKeys: string[];
  /** The built-in variables with their descriptions, and those inside `{{#each}}`. */
  variables: Record<string, string>;
  loopVariables: Record<string, string>;
  /** The number that sets the study's size. `fallback` stands for it where it is not given. */
  size: { label: string; keys: string[]; fallback: number | string; allowsAuto?: boolean };
  defaultQuestionnaires?: string[];
  describeArm(study: Own, arm: Arm): ArmView;
}

/** How the preview presents an arm. All else that it does holds for any kind of study. */
export interface ArmView {
  /** For each choice, the options that show the arm: with none, all do. Arms stand side by side. */
  choices: Record<string, string[]>;
  title: string;
  explanation: string;
  /** What the arm's parts and trials stand for. */
  part: string;
  trial: string;
}
