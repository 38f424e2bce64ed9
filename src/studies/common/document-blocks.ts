/** The parts of a report's document that every kind of run has. */
import { formatSettings, OUTCOMES } from '../../models/model.ts';
import {
  createAside,
  createFactsBlock,
  createMethodsBlocks,
  createTableBlock,
  type TableSpec,
} from '../../report/blocks.ts';
import type {
  Block,
  Cell,
  Finding,
  Gate,
  Methods,
  ReportDocument,
  Section,
} from '../../report/document.ts';
import {
  capitalizeText,
  formatCount,
  formatPercent,
  formatSpending,
  formatTimestamp,
  NONE,
} from '../../report/format.ts';
import type { ArmProgress, Provenance } from './provenance.ts';
import type { Note } from './run-notes.ts';

interface RunReport {
  complete: boolean;
  provisional: boolean;
  measured: boolean;
  provenance: Provenance;
  arms: ArmProgress[];
  /** Not empty if a judge read replies. */
  judging?: unknown[];
  methods: Methods | null;
}

type RunHeader = Pick<
  ReportDocument,
  'file' | 'title' | 'byline' | 'models' | 'status' | 'methods' | 'gate'
>;

/** `details` go between the models and the start time in the byline. */
export function createRunHeader(
  { provenance, arms, provisional, complete, measured, methods }: RunReport,
  name: string,
  { details = [], cases = [] }: { details?: string[]; cases?: Gate['cases'] },
): RunHeader {
  const { file, started } = provenance;
  const models = [...new Set(arms.map(({ model }) => model))];
  return {
    file,
    title: `${name} of ${file}`,
    models,
    byline: [...models, ...details, formatTimestamp(started)],
    status: provisional ? 'provisional' : complete ? undefined : 'incomplete',
    methods,
    gate: { isMeasured: measured, cases },
  };
}

/** The last two sections. `arms` are the rows of the outcomes table, in their order. */
export function createRunSections(
  report: RunReport,
  arms: ArmProgress[],
  credits: (string | null)[] = [],
): Section[] {
  const { methods } = report;
  const blocks = [...createProvenanceFacts(report), ...[...new Set(credits)].flatMap(createAside)];
  if (methods) {
    const title = 'Methods and prompts';
    blocks.push({ type: 'fold', id: 'methods', title, blocks: () => createMethodsBlocks(methods) });
  }
  return [
    { title: 'Reply outcomes', blocks: createTableBlock(createOutcomesTable(report, arms)) },
    { title: 'Provenance', blocks },
  ];
}

export function toNoteFinding({ severity, text }: Omit<Note, 'kind'>): Finding {
  return { tone: severity, text };
}

/** The group heading of a row about `model`. Undefined if the run has one model. */
export function getModelGroup({ arms }: RunReport, model: string): string | undefined {
  return arms.some((arm) => arm.model !== arms[0]!.model) ? model : undefined;
}

function createProvenanceFacts({ provenance, arms }: RunReport): Block[] {
  const { models, inputTokens, outputTokens, cost, days } = provenance;
  const settings = [...new Set(arms.flatMap((arm) => formatSettings(arm.settings)))];
  return createFactsBlock({
    Models: models
      .map(({ model, versions, constrained }) => {
        const details = [...versions, ...(constrained ? ['constrained to valid answers'] : [])];
        return details.length > 0 ? `${model} (${details.join(', ')})` : model;
      })
      .join('\n'),
    Settings: settings.join(', ') || "The model's defaults",
    Population: provenance.population,
    Started: formatTimestamp(provenance.started),
    Days: days.length > 1 ? days.join(', ') : null,
    Replies: `${formatCount(provenance.replies)}, from ${formatCount(provenance.calls)} calls`,
    Tokens: inputTokens
      ? `${formatCount(Math.round(inputTokens))} in, ${formatCount(Math.round(outputTokens))} out`
      : null,
    Cost: cost === null ? 'Unknown' : formatSpending(cost, provenance.isCostUpperBound),
    Seed: String(provenance.seed),
    'Persona Lab': provenance.toolVersions.join(', '),
  });
}

/** How each arm's replies were read. Each count links to its replies. */
function createOutcomesTable(report: RunReport, arms: ArmProgress[]): TableSpec {
  const hasProbability = arms.some(({ validProbability }) => validProbability !== null);
  return {
    title: 'Replies by outcome',
    columns: [
      { label: 'Arm', gloss: 'One way of asking one model, such as a condition or a control.' },
      ...OUTCOMES.map(capitalizeText),
      ...(hasProbability ? ['Probability on valid answers'] : []),
    ],
    rows: arms.map(({ id, label, model, outcomes, validProbability }) => {
      const replies = OUTCOMES.reduce((sum, outcome) => sum + outcomes[outcome], 0);
      const counts = OUTCOMES.map((outcome): Cell | string => {
        const count = outcomes[outcome];
        if (count === 0) return '0';
        return {
          text: formatCount(count),
          detail: count < replies ? `(${formatPercent(count / replies)})` : undefined,
          link: { replies: { arms: [id], outcome } },
        };
      });
      if (hasProbability) {
        counts.push(validProbability === null ? NONE : formatPercent(validProbability));
      }
      return { group: getModelGroup(report, model), cells: [label, ...counts] };
    }),
    footnote: `An arm is one way of asking one model. Only valid replies are scored. The others are kept, and asked again${report.judging?.length ? ' unless the judge found no answer in them' : ''}.`,
  };
}
