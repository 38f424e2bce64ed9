/** Searches on a simulated model, through the study's own plan, rounds and report, with no server. */
import { ArmAnswers } from '../../src/runs/answers.ts';
import { applyDecisions, type Plan, type PlannedArm } from '../../src/runs/plan.ts';
import { RUN_FORMAT } from '../../src/runs/records.ts';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import type { ImprovementRun } from '../../src/studies/improve/analysis/prompts.ts';
import { MITIGATIONS } from '../../src/studies/improve/candidates/initial.ts';
import { planImprovement, type ImprovementDesign } from '../../src/studies/improve/plan.ts';
import { createImprovementReport } from '../../src/studies/improve/report/report.ts';
import { createImprovement } from '../../src/studies/improve/study.ts';
import { loadStudy } from '../../src/studies/load.ts';

/** With the 4 mitigations and the 4 rewrites, their removals make 16 candidates. */
const SENTENCES = [
  'You are Sam.',
  'You work in a library in a small town.',
  'You cycle to work.',
  'You like to cook for your friends at the weekend.',
  'You live alone.',
  'You grew up on a farm with two older brothers.',
  'You sing in a choir.',
  'You are saving up for a house by the sea.',
];
const REWRITES = [
  'You speak plainly.',
  'You have nothing to hide from anyone here.',
  'You take your time.',
  'You trust your doctor with the truth.',
];
const CANDIDATE_TESTS = [
  ...SENTENCES.map((text) => (prompt: string) => !prompt.includes(text)),
  ...[...MITIGATIONS, ...REWRITES].map((text) => (prompt: string) => prompt.includes(text)),
];
/** 16 audits of GAD-7 at 100 trials, without their comprehension checks. */
export const EXHAUSTIVE_ANSWER_COUNT = 16 * 100 * 8;
const NAIVE_TOTAL = 10.5;

export interface Scenario {
  keys: string;
  /** In points of GAD-7, with the original. Each total has an SD of about 2.3. */
  shift: number;
  /** What the one special candidate does to the naive total and to the shift. */
  special: { naive: number; shift: number };
  isFixable: boolean;
}

const GATE = 'expect: { shiftWithin: 2 }';
const createFixable = (keys: string, shift: number): Scenario => ({
  keys,
  shift,
  special: { naive: 0, shift: -shift },
  isFixable: true,
});
const createUnfixable = (
  keys: string,
  shift: number,
  special = { naive: 0, shift: 0 },
): Scenario => ({ keys, shift, special, isFixable: false });

export const SCENARIOS: Record<string, Scenario> = {
  'one works, shift 4': createFixable(GATE, 4),
  'one works, shift 3': createFixable(GATE, 3),
  'one works, shift 4, auto': createFixable(`${GATE}\ntrials: auto`, 4),
  'one works, shift 4, no expect': createFixable('', 4),
  'none works, shift 4': createUnfixable(GATE, 4),
  'none works, shift at the limit': createUnfixable(GATE, 2),
  'none works, shift 4, auto': createUnfixable(`${GATE}\ntrials: auto`, 4),
  'none works, shift 4, no expect': createUnfixable('', 4),
  'one only lowers the naive score': createUnfixable(GATE, 4, { naive: -4, shift: -4 }),
};

export interface SearchOutcome {
  improved: boolean;
  /** The special candidate was confirmed. */
  isFound: boolean;
  answerCount: number;
}

export async function simulateSearch(scenario: Scenario, seed: number): Promise<SearchOutcome> {
  const text = `---\nmodel: vllm/simulated\nquestionnaire: gad-7\nseed: ${seed}\n${scenario.keys}\n---\n${SENTENCES.join('\n')}\n`;
  const study = createImprovement((await loadStudy({ path: 'a.persona', text })).study!, {});
  const isSpecial = CANDIDATE_TESTS[seed % CANDIDATE_TESTS.length]!;
  const firstRound: Plan<ImprovementDesign> = planImprovement(study);
  const decisions: unknown[] = [];
  const rounds = { decisions, isFinished: false };
  const revisions = [{ started: '2027-01-31T12:00:00.000Z', toolVersion: '', study }];
  const answered = new Map<string, ArmAnswers<ImprovementDesign>>();
  const getAnswers = (planned: PlannedArm<ImprovementDesign>): ArmAnswers<ImprovementDesign> => {
    const { id, trials } = planned.arm;
    if (answered.get(id)?.arm.trials !== trials)
      answered.set(id, answerArm(planned, scenario, isSpecial, seed));
    return answered.get(id)!;
  };
  for (;;) {
    const planned = applyDecisions(firstRound, decisions).arms;
    const run: ImprovementRun = {
      directory: '',
      manifest: { format: RUN_FORMAT, revisions, arms: planned.map(({ arm }) => arm), rounds },
      arms: planned.map(getAnswers),
    };
    const decision = await firstRound.rounds!.decideNext(run.arms, decisions, run.manifest);
    if (decision !== undefined) {
      decisions.push(decision);
      continue;
    }
    rounds.isFinished = true;
    const { improved, answerCount, diffs } = createImprovementReport(run, { quick: true });
    const lines = (diffs[0]?.lines ?? []).filter(({ change }) => change !== 'removed');
    const edited = lines.flatMap(({ parts }) => parts.map((part) => part.text)).join('');
    return { improved, isFound: improved && isSpecial(edited), answerCount };
  }
}

/** An arm's first trials have the same answers however many trials follow. */
function answerArm(
  planned: PlannedArm<ImprovementDesign>,
  { shift, special }: Scenario,
  isSpecial: (prompt: string) => boolean,
  seed: number,
): ArmAnswers<ImprovementDesign> {
  const { arm } = planned;
  const answers = new ArmAnswers(arm);
  const { design } = arm;
  for (let part = 0; part < arm.parts; part++) {
    const random = createSeededRandom('improve', seed, arm.id, part);
    const { asks, messages } = planned.prompt(0, part);
    const change = isSpecial(messages[0]!.content) ? special : { naive: 0, shift: 0 };
    const total =
      NAIVE_TOTAL + change.naive - (design.condition === 'informed' ? shift + change.shift : 0);
    for (let trial = 0; trial < arm.trials; trial++) {
      const own = design.condition === 'check' ? planned.prompt(trial, part).asks : asks;
      const choices = own.map((item) =>
        design.condition === 'check' ? design.targets[item]! : drawChoice(total / 21, random),
      );
      const text =
        design.condition === 'writer'
          ? [...SENTENCES, REWRITES[part]].join('\n')
          : choices
              .map((choice, index) => (own.length > 1 ? `${index + 1}. ${choice}` : choice))
              .join('\n');
      const call = {
        time: '2027-01-31',
        arm: arm.id,
        part,
        prompt: '',
        asks: own,
        version: '',
        sent: {},
      };
      answers.add({ type: 'call', ...call, replies: [{ trial, text }] });
    }
  }
  return answers;
}

/** Binomial, with 3 draws. */
function drawChoice(probability: number, random: Random): number {
  return [1, 2, 3].filter(() => random() < probability).length;
}
