/**
 * Some proxies answer `n` with copies of one reply. The first reply of a call is always a trial.
 * If the others equal it, they are withheld until the journal shows that they are trials too. Every
 * decision is a function of the call records in their order, so all readers of a journal agree.
 */
import type { RawReply } from '../models/model.ts';
import type { Arm } from './plan.ts';
import type { CallRecord } from './records.ts';

/** `CallRecord.server` of the built-in model, whose replies each have their own seed. */
export const BUILT_IN_SERVER = 'built-in';

/**
 * A model counts as deterministic for a prompt once separate calls have repeated a reply this often
 * without a difference. A model that deviates in 5% of replies passes 60 repeats 4.6% of the time.
 */
const MIN_REPEATS = { prompt: 1, arm: 10, model: 60 };
/** With this many repeats in an arm, its other prompts need none: a population has thousands. */
const REPEATS_TO_TRUST_ARM = 100;
/**
 * On a server that samples, the prompts of the first `minCount` all-equal calls are probed, and then
 * one for each `callsPerProbe` calls. A probe of `maxSize` replies can expose a copy by itself.
 */
const SAMPLING_PROBES = { minCount: 5, callsPerProbe: 25, maxSize: 50 };
/**
 * - `copying`: the server counts as copying if independent replies are this unlikely to group as they did.
 * - `pattern`: the same for a repetition within calls. It is lower, since every call is tested.
 * - `suspect`: every all-equal call is probed.
 */
const P_VALUES = { copying: 1e-5, pattern: 1e-10, suspect: 5e-4 };

type SlotReply = CallRecord['replies'][number];

/** The slots of withheld replies to ask for again, and the call that first asked for them. */
export interface Probe {
  call: CallRecord;
  trials: number[];
}

/** The replies to one prompt of one arm, from its first call that had several equal replies. */
interface PromptHistory {
  arm: string;
  /** As in `Arm`. Its replies never stop counting, so they are never released without a probe. */
  isInput: boolean;
  /** On a server that samples, it needs no probe, or has had one. */
  isTrusted: boolean;
  firstReply: string;
  firstCallSize: number;
  laterReplyCount: number;
  repeats: number;
  withheld: Map<string, { call: CallRecord; reply: SlotReply }>;
}

/** Decides which replies of one model on one server count as trials. */
export class CopyDetector {
  /**
   * - `constant`: no two replies to one prompt have differed.
   * - `varying`: two calls have differed, but no two replies within one call.
   * - `sampling`: two replies within one call have differed.
   * - `copying`: some calls return copies, so only the first reply of any call counts. It is final.
   */
  status: 'constant' | 'varying' | 'sampling' | 'copying' = 'constant';
  /** Replies were counted as a deterministic model's, and a later call has disproved that. */
  isRefuted = false;
  readonly server: string;
  private hasAssumedDeterminism = false;
  private pValue = 1;
  private patternPValue = 1;
  private modelRepeats = 0;
  /** `all` and `allEqual` count the calls with several replies that `isTrusted` does not exempt. */
  private readonly callCounts = { all: 0, allEqual: 0, probes: 0 };
  private readonly armRepeats = new Map<string, number>();
  private readonly histories = new Map<string, PromptHistory>();
  /** The histories that have withheld replies. */
  private readonly pending = new Set<PromptHistory>();

  constructor(server: string) {
    this.server = server;
  }

  get pendingPromptCount(): number {
    return this.pending.size;
  }

  isWithheld(arm: string, prompt: string, trial: number, part: number): boolean {
    if (this.pending.size === 0) return false;
    return this.histories.get(`${arm} ${prompt}`)?.withheld.has(`${trial} ${part}`) ?? false;
  }

  /** Returns the replies that count from now on, this call's and earlier ones, with their calls. */
  add(call: CallRecord, { isInput = false, isTrusted = false } = {}): CallRecord[] {
    const { arm, part, replies } = call;
    const first = withReplies(call, replies.slice(0, 1));
    if (replies.length === 0) return [];
    if (this.status === 'copying') return [first];
    const history = this.histories.get(`${arm} ${call.prompt}`);
    // The withheld reply of a probe's slot can be released while the probe is in flight.
    const isLate = call.isProbe && !history?.withheld.has(`${replies[0]!.trial} ${part}`);
    if (this.status === 'sampling' && call.isProbe) {
      return isLate ? [] : this.addSamplingProbe(history!, replies);
    }
    for (const { trial } of replies) history?.withheld.delete(`${trial} ${part}`);
    if (history?.withheld.size === 0) this.pending.delete(history);

    const isAllEqual = areEqual(replies);
    if (replies.length > 1 && !isTrusted) {
      this.callCounts.all++;
      if (isAllEqual) this.callCounts.allEqual++;
    }
    if (!isAllEqual) {
      const pValue = getPatternPValue(replies);
      if (pValue !== undefined) this.patternPValue = pValue < 1 ? this.patternPValue * pValue : 1;
      if (this.patternPValue < P_VALUES.pattern) return this.setCopying([first]);
      if (this.status === 'sampling') return [call];
      this.status = 'sampling';
      this.pValue = 1;
      return [...this.releaseVerified([...this.pending]), call];
    }

    if (history && this.status !== 'sampling') this.compare(history, replies);
    if (this.pValue < P_VALUES.copying) return this.setCopying([first]);
    const counted = isLate && this.status === 'constant' ? [] : [first];
    const own = replies.length > 1 ? this.withhold(call, history, { isInput, isTrusted }) : history;
    if (!own) return counted;
    const mayAffectOthers =
      history &&
      (this.modelRepeats === MIN_REPEATS.model ||
        [MIN_REPEATS.arm, REPEATS_TO_TRUST_ARM].includes(this.armRepeats.get(arm)!));
    return [...counted, ...this.releaseVerified(mayAffectOthers ? [...this.pending] : [own])];
  }

  /** The slots to probe next, spread evenly over the prompts. Enough, if every probe agrees. */
  listProbes(
    maxCount: number,
    canAsk: (call: CallRecord, trial: number) => boolean,
    maxSize = Infinity,
  ): Probe[] {
    const isSampling = this.status === 'sampling';
    const probes: Probe[] = [];
    const plannedByArm = new Map<string, number>();
    let cursors = [...this.pending]
      .sort((a, b) => a.repeats - b.repeats)
      .map((history) => ({ history, rest: history.withheld.values() }));
    for (let round = 0; cursors.length > 0; round++) {
      cursors = cursors.filter(({ history, rest }) => {
        const arm = plannedByArm.get(history.arm) ?? 0;
        const planned = { prompt: round, arm, model: probes.length };
        if (!this.needsProbe(history, planned) || probes.length === maxCount) return false;
        const size = isSampling
          ? Math.min(maxSize, SAMPLING_PROBES.maxSize, history.firstCallSize)
          : 1;
        let probe: Probe | undefined;
        for (const { call, reply } of rest) {
          if (!canAsk(call, reply.trial)) continue;
          if ((probe ??= { call, trials: [] }).trials.push(reply.trial) === size) break;
        }
        if (!probe) return false;
        probes.push(probe);
        plannedByArm.set(history.arm, arm + 1);
        return !isSampling;
      });
    }
    return probes;
  }

  private needsProbe(history: PromptHistory, planned = { prompt: 0, arm: 0, model: 0 }): boolean {
    if (this.status === 'sampling') {
      const { all, probes } = this.callCounts;
      const { minCount, callsPerProbe } = SAMPLING_PROBES;
      const quota = Math.max(minCount, Math.floor(all / callsPerProbe));
      const isDue = probes + planned.model < quota || this.pValue < P_VALUES.suspect;
      return !history.isTrusted && (history.isInput || isDue);
    }
    if (history.isInput || this.status === 'varying') return true;
    const armRepeats = (this.armRepeats.get(history.arm) ?? 0) + planned.arm;
    if (armRepeats >= REPEATS_TO_TRUST_ARM) return false;
    return (
      history.repeats + planned.prompt < MIN_REPEATS.prompt ||
      armRepeats < MIN_REPEATS.arm ||
      this.modelRepeats + planned.model < MIN_REPEATS.model
    );
  }

  /** `replies` are equal to each other, and come from a later call than the history's first. */
  private compare(history: PromptHistory, replies: SlotReply[]): void {
    history.laterReplyCount += replies.length;
    if (getReplyKey(replies[0]!) === history.firstReply) {
      history.repeats++;
      this.modelRepeats++;
      this.armRepeats.set(history.arm, (this.armRepeats.get(history.arm) ?? 0) + 1);
      return;
    }
    this.status = 'varying';
    this.isRefuted ||= this.hasAssumedDeterminism;
    this.pValue *= getPermutationPValue(history, history.laterReplyCount, replies.length);
  }

  /** The probe's replies do not count: replacing only all-equal replies would favour rare answers. */
  private addSamplingProbe(history: PromptHistory, replies: SlotReply[]): CallRecord[] {
    const { all, allEqual } = this.callCounts;
    const deviations = replies.filter((reply) => getReplyKey(reply) !== history.firstReply);
    const pValue = getPermutationPValue(history, replies.length, deviations.length);
    // The prompt was selected for its all-equal call, which takes a factor of `all / allEqual`.
    this.pValue = Math.min(1, (this.pValue * pValue * all) / allEqual);
    if (this.pValue < P_VALUES.copying) return this.setCopying([]);
    this.callCounts.probes++;
    history.isTrusted = true;
    return this.releaseVerified([...this.pending]);
  }

  private setCopying(counted: CallRecord[]): CallRecord[] {
    this.status = 'copying';
    this.histories.clear();
    this.pending.clear();
    return counted;
  }

  private withhold(
    call: CallRecord,
    known: PromptHistory | undefined,
    flags: Pick<PromptHistory, 'isInput' | 'isTrusted'>,
  ): PromptHistory {
    const { arm, part, replies } = call;
    // On a server that samples, a probe verifies only the calls before it.
    const isReusable = this.status !== 'sampling' || (known && this.pending.has(known));
    const history: PromptHistory = (isReusable && known) || {
      arm,
      ...flags,
      firstReply: getReplyKey(replies[0]!),
      firstCallSize: replies.length,
      laterReplyCount: 0,
      repeats: 0,
      withheld: new Map(),
    };
    // Prompts that need no probe are not kept, so that memory does not grow with a population.
    if (this.needsProbe(history)) this.histories.set(`${arm} ${call.prompt}`, history);
    for (const reply of replies.slice(1)) {
      history.withheld.set(`${reply.trial} ${part}`, { call, reply });
    }
    this.pending.add(history);
    return history;
  }

  private releaseVerified(histories: PromptHistory[]): CallRecord[] {
    return histories.flatMap((history) => {
      if (history.withheld.size === 0 || this.needsProbe(history)) return [];
      this.hasAssumedDeterminism ||= this.status === 'constant';
      const byCall = Map.groupBy(history.withheld.values(), ({ call }) => call);
      history.withheld.clear();
      this.pending.delete(history);
      return Array.from(byCall, ([call, all]) =>
        withReplies(
          call,
          all.map(({ reply }) => reply),
        ),
      );
    });
  }
}

/** Passes a journal's calls through a detector for each model. A new server starts a new one. */
export class CopyFilter {
  private readonly detectors = new Map<string, CopyDetector>();
  /** `refuted MODEL SERVER` and `copying MODEL SERVER`, which apply from the journal's start. */
  private readonly findings: Set<string>;
  private readonly earlierFindings: Set<string>;
  private readonly inputArms = new Set<string>();
  private readonly onDiscard: (arm: string, count: number) => void;

  /** `earlier` has read the same journal. A negative `count` takes back earlier discards. */
  constructor(onDiscard: (arm: string, count: number) => void = () => {}, earlier?: CopyFilter) {
    this.onDiscard = onDiscard;
    this.earlierFindings = new Set(earlier?.findings);
    this.findings = new Set(earlier?.findings);
  }

  /** It may have passed replies that must not count, so the journal has to be read again. */
  get isStale(): boolean {
    return this.findings.size > this.earlierFindings.size;
  }

  /** The detector of the server that answered the model's latest call. */
  getDetector(model: string): CopyDetector | undefined {
    return this.detectors.get(model);
  }

  add({ model, isInput, isCheck = false }: Arm, call: CallRecord): CallRecord[] {
    const { arm, server, replies } = call;
    // Calls of format 1 name no server, and keep counting as they did.
    if (server === undefined || server === BUILT_IN_SERVER) return [call];
    const key = `${model} ${server}`;
    let detector = this.detectors.get(model);
    if (detector?.server !== server) {
      this.detectors.set(model, (detector = new CopyDetector(server)));
      if (this.findings.has(`refuted ${key}`)) detector.status = 'varying';
    }
    // The comprehension check's answers are certain, so probing it shows nothing. A batch has no router.
    const isTrusted = isCheck || call.batchCall !== undefined;
    const counted = detector.add(call, { isInput, isTrusted });
    if (detector.isRefuted) this.findings.add(`refuted ${key}`);
    if (detector.status === 'copying') this.findings.add(`copying ${key}`);
    if (!this.earlierFindings.has(`copying ${key}`) || replies.length === 0) return counted;

    // Inputs count as they did at the time, since later prompts were made from them.
    if (isInput) this.inputArms.add(arm);
    const kept = counted.filter((one) => this.inputArms.has(one.arm));
    if (!isInput) kept.push(withReplies(call, replies.slice(0, 1)));
    this.onDiscard(arm, replies.length);
    for (const one of kept) this.onDiscard(one.arm, -one.replies.length);
    return kept;
  }
}

/** The probability that a random permutation leaves every deviation out of the history's first call. */
function getPermutationPValue(
  { firstCallSize }: PromptHistory,
  laterCount: number,
  deviationCount: number,
): number {
  let pValue = 1;
  for (let outside = laterCount; outside > laterCount - deviationCount; outside--) {
    pValue *= outside / (outside + firstCallSize);
  }
  return pValue;
}

/** An upper bound on the probability of a period (abaaba) or of runs (aabbcc) as long as those in `replies`. */
function getPatternPValue(replies: RawReply[]): number | undefined {
  const hasReasoning = replies.every(({ reasoning }) => reasoning);
  const keys = replies.map((reply) => (hasReasoning ? getReplyKey(reply) : reply.text));
  let period = 1;
  while (keys.some((key, index) => index + period < keys.length && key !== keys[index + period])) {
    period++;
  }
  // A rotation through distinct replies is how a mock server plants an exact distribution.
  if (period === new Set(keys).size) return undefined;
  const runCount = keys.filter((key, index) => key !== keys[index - 1]).length;
  const logPatternCount = runCount * Math.log(keys.length * new Set(keys).size);
  return Math.exp(
    Math.min(getMaxLogLikelihood(keys.slice(period)), logPatternCount + getMaxLogLikelihood(keys)),
  );
}

/** No distribution gives independent draws of exactly `keys` a higher log probability. */
function getMaxLogLikelihood(keys: string[]): number {
  const groups = [...Map.groupBy(keys, (key) => key).values()];
  return groups.reduce((sum, { length }) => sum + length * Math.log(length / keys.length), 0);
}

/** Reasoning is compared only where it is present, since a proxy may attach it to one copy alone. */
function areEqual(replies: RawReply[]): boolean {
  const [first] = replies;
  const reasoning = replies.find((reply) => reply.reasoning)?.reasoning;
  return replies.every(
    (reply) =>
      reply.text === first!.text &&
      reply.refusal === first!.refusal &&
      (reply.reasoning ?? reasoning) === reasoning,
  );
}

function getReplyKey({ text, refusal, reasoning }: RawReply): string {
  return JSON.stringify([text, refusal, reasoning]);
}

function withReplies(call: CallRecord, replies: SlotReply[]): CallRecord {
  return { ...call, replies };
}
