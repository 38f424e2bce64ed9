/**
 * A sparse regression of a target on the segments that each prompt kept. Its terms are single
 * segments, groups that act only together, and groups of which any one suffices.
 */
import { sumSimple } from 'simple-statistics';

/** The trials of one prompt. `kept` is indexed by segment. */
export interface Observation {
  kept: boolean[];
  values: number[];
}

/** Active in a prompt that keeps `all` of `members`, or `any` of them. */
export interface Term {
  members: number[];
  mode: 'all' | 'any';
}

export interface EffectModel {
  terms: Term[];
  /** The intercept, then one for each term. */
  coefficients: number[];
}

/** A model that differs from the best in one term. `odds` is its probability over the best's. */
export interface Rival extends EffectModel {
  odds: number;
}

export interface Fit extends EffectModel {
  /** Of one trial, within a prompt. */
  sd: number;
  /** For each term, the log of the odds for the model with it against the model without it. */
  evidence: number[];
  /** The most probable first. */
  rivals: Rival[];
  /** The summed odds of all rivals, listed or not. */
  rivalOdds: number;
  /** An upper 95% bound on the effect of any segment, or pair, that is in no term. */
  maxOtherEffect: number | null;
}

interface Candidate {
  term: Term;
  activeRows: number[];
  /** Minus the log of its prior odds. */
  penalty: number;
}

interface ScoredCandidate {
  term: Term | null;
  effect: number;
  standardError: number;
  logOdds: number;
}

const MAX_TERM_COUNT = 8;
const MAX_SWEEP_COUNT = 8;
const MAX_RIVAL_COUNT = 40;
/** A pair needs one member among this many segments, so that time is linear in the segments. */
const MAX_ANCHOR_COUNT = 40;
/** Minus the log of the prior odds that the prompt has one more term of a given size. */
const TERM_PENALTY = 2;
const ONE_SIDED_Z = 1.645;
const MIN_INFORMATION = 1e-9;

export function isActive({ members, mode }: Term, kept: readonly boolean[]): boolean {
  const isKept = (member: number): boolean => kept[member]!;
  return mode === 'all' ? members.every(isKept) : members.some(isKept);
}

export function predictValue({ terms, coefficients }: EffectModel, kept: boolean[]): number {
  return terms.reduce(
    (sum, term, index) => sum + (isActive(term, kept) ? coefficients[index + 1]! : 0),
    coefficients[0]!,
  );
}

/**
 * Stepwise selection by posterior odds. A term's effect is taken to be at least `minEffectInSds`
 * times the SD, so that evidence against a term accumulates too. Every observation needs a value.
 */
export function fitEffectModel(
  observations: Observation[],
  { minSd, minEffectInSds }: { minSd: number; minEffectInSds: number },
): Fit {
  const sd = Math.max(minSd, getPooledSd(observations));
  const regression = new Regression(observations, sd, sd * minEffectInSds);
  let terms = regression.findBestTerms([]);
  // Real prompts have many small effects. They are noise to the search.
  if (regression.inflateVariance(terms)) terms = regression.findBestTerms(terms);
  return { ...regression.solve(terms), sd, ...regression.findRivals(terms) };
}

function getPooledSd(observations: Observation[]): number {
  const squares = observations.flatMap(({ values }) => {
    const mean = sumSimple(values) / values.length;
    return values.map((value) => (value - mean) ** 2);
  });
  return Math.sqrt(sumSimple(squares) / Math.max(1, squares.length - observations.length));
}

/** Weighted least squares on the prompts' means. Each row is scaled to a variance of 1. */
class Regression {
  private scales: number[];
  private readonly means: number[];
  private readonly masks: boolean[][];
  private readonly segments: number[];
  private readonly minEffect: number;
  private readonly singles: Candidate[];
  private readonly candidates: Candidate[];

  constructor(observations: Observation[], sd: number, minEffect: number) {
    this.masks = observations.map(({ kept }) => kept);
    this.means = observations.map(({ values }) => sumSimple(values) / values.length);
    this.scales = observations.map(({ values }) => Math.sqrt(values.length) / sd);
    this.segments = [...this.masks[0]!.keys()];
    this.minEffect = minEffect;
    this.singles = this.segments.map((one) =>
      this.createCandidate({ members: [one], mode: 'all' }),
    );
    const ranked = this.scoreCandidates([], this.singles)
      .filter(({ term }) => term)
      .sort((a, b) => b.logOdds - a.logOdds)
      .map(({ term }) => term!.members[0]!);
    const pairs = ranked
      .slice(0, MAX_ANCHOR_COUNT)
      .flatMap((first, index) =>
        ranked
          .slice(index + 1)
          .flatMap((second) =>
            (['all', 'any'] as const).map((mode) =>
              this.createCandidate({ members: [first, second], mode }),
            ),
          ),
      );
    this.candidates = [...this.singles, ...pairs];
  }

  /** Two separate causes first look like one pair, so the search also starts from single segments. */
  findBestTerms(initial: Term[]): Term[] {
    const found = this.selectTerms(initial);
    if (found.every(({ members }) => members.length === 1)) return found;
    const members = [...new Set(found.flatMap((term) => term.members))];
    const singles = members.map((one): Term => ({ members: [one], mode: 'all' }));
    const other = this.selectTerms(
      this.selectTerms(singles.slice(0, MAX_TERM_COUNT), this.singles),
    );
    return this.getLogOdds(other) > this.getLogOdds(found) ? other : found;
  }

  /** Replaces, drops or adds one term at a time, until none of those raises the odds. */
  private selectTerms(initial: Term[], candidates = this.candidates): Term[] {
    let terms = initial;
    for (let sweep = 0, isChanged = true; isChanged && sweep < MAX_SWEEP_COUNT; sweep++) {
      isChanged = false;
      for (let index = 0; index <= terms.length && index < MAX_TERM_COUNT; index++) {
        const { scored, current } = this.scoreReplacements(terms, index, candidates);
        const best = scored.reduce((a, b) => (b.logOdds > a.logOdds + 1e-9 ? b : a), current);
        if (best === current) continue;
        terms = terms.toSpliced(index, 1, ...(best.term ? [best.term] : []));
        isChanged = true;
      }
    }
    return terms;
  }

  /** Up to a constant. */
  private getLogOdds(terms: Term[]): number {
    const residuals = removeProjection(this.getResponse(), this.createBasis(terms));
    const penalties = terms.map((term) => this.createCandidate(term).penalty);
    return -computeDotProduct(residuals, residuals) / 2 - sumSimple(penalties);
  }

  /** Scales the variance up to the residuals', if they are larger by more than chance. */
  inflateVariance(terms: Term[]): boolean {
    const df = this.means.length - terms.length - 1;
    const residuals = removeProjection(this.getResponse(), this.createBasis(terms));
    const dispersion = computeDotProduct(residuals, residuals) / df;
    if (!(df > 0 && dispersion > 1 + 2 * Math.sqrt(2 / df))) return false;
    this.scales = this.scales.map((scale) => scale / Math.sqrt(dispersion));
    return true;
  }

  findRivals(terms: Term[]): Pick<Fit, 'evidence' | 'rivals' | 'rivalOdds' | 'maxOtherEffect'> {
    const evidence: number[] = [];
    const all = [...terms, null].flatMap((own, index) => {
      const { scored, current } = this.scoreReplacements(terms, index);
      if (own) evidence.push(current.logOdds);
      return scored
        .filter(({ term }) => !isSameTerm(term, current.term))
        .map((each) => ({ ...each, index, odds: Math.exp(each.logOdds - current.logOdds) }));
    });
    const rivals = all
      .sort((a, b) => b.odds - a.odds)
      .slice(0, MAX_RIVAL_COUNT)
      .map(({ term, effect, index, odds }) => {
        const others = terms.toSpliced(index, 1);
        return { ...this.solve(others, term && { term, effect }), odds };
      });
    const selected = new Set(terms.flatMap(({ members }) => members));
    const bounds = all
      .filter(
        ({ index, term }) =>
          index === terms.length && !term!.members.some((one) => selected.has(one)),
      )
      .map(({ effect, standardError }) => Math.abs(effect) + ONE_SIDED_Z * standardError);
    return {
      evidence,
      rivals,
      rivalOdds: sumSimple(all.map(({ odds }) => odds)),
      maxOtherEffect: bounds.length > 0 ? bounds.reduce((a, b) => Math.max(a, b)) : null,
    };
  }

  /** With `fixed`, that term is added with its effect raised to `minEffect`, and not estimated. */
  solve(terms: Term[], fixed?: { term: Term; effect: number } | null): EffectModel {
    const effect = fixed
      ? Math.sign(fixed.effect || 1) * Math.max(Math.abs(fixed.effect), this.minEffect)
      : 0;
    const offsets = this.getColumn(fixed?.term);
    const response = this.getResponse().map((value, row) => value - effect * offsets[row]!);
    const coefficients = Array<number>(terms.length + 1).fill(0);
    for (const { vector, weights } of this.createBasis(terms)) {
      const length = computeDotProduct(vector, response);
      weights.forEach((weight, index) => (coefficients[index]! += weight * length));
    }
    if (!fixed) return { terms, coefficients };
    return { terms: [...terms, fixed.term], coefficients: [...coefficients, effect] };
  }

  /** What could stand at `index` of `terms`, which may be one past the end. */
  private scoreReplacements(
    terms: Term[],
    index: number,
    candidates = this.candidates,
  ): { scored: ScoredCandidate[]; current: ScoredCandidate } {
    const term = terms[index] ?? null;
    const larger = term ? this.listLargerTerms(term).map((each) => this.createCandidate(each)) : [];
    const scored = this.scoreCandidates(terms.toSpliced(index, 1), [...candidates, ...larger]);
    return { scored, current: scored.find((each) => isSameTerm(each.term, term)) ?? scored[0]! };
  }

  /** The terms of three or more members that differ from `term` by at most one. */
  private listLargerTerms({ members, mode }: Term): Term[] {
    const outside = this.segments.filter((segment) => !members.includes(segment));
    return [members, ...members.map((_, index) => members.toSpliced(index, 1))]
      .flatMap((base) => [base, ...outside.map((added) => [...base, added])])
      .filter(({ length }) => length > 2)
      .map((each) => ({ members: each, mode }));
  }

  /** The first entry is no term. A candidate that `others` determine has no entry. */
  private scoreCandidates(others: Term[], candidates: Candidate[]): ScoredCandidate[] {
    const basis = this.createBasis(others);
    const { scales, minEffect } = this;
    const residuals = removeProjection(this.getResponse(), basis);
    const sumRows = (rows: number[], vector: number[]): number => {
      let sum = 0;
      for (const row of rows) sum += scales[row]! * vector[row]!;
      return sum;
    };
    const scored: ScoredCandidate[] = [{ term: null, effect: 0, standardError: 0, logOdds: 0 }];
    for (const { term, activeRows, penalty } of candidates) {
      const total = sumRows(activeRows, scales);
      let information = total;
      for (const { vector } of basis) information -= sumRows(activeRows, vector) ** 2;
      if (information <= MIN_INFORMATION * total) continue;
      const effect = sumRows(activeRows, residuals) / information;
      const shortfall = Math.max(0, minEffect - Math.abs(effect));
      const logOdds = (information / 2) * (effect ** 2 - shortfall ** 2) - penalty;
      scored.push({ term, effect, standardError: 1 / Math.sqrt(information), logOdds });
    }
    return scored;
  }

  /** Each size of term has the same prior probability, shared among the terms of that size. */
  private createCandidate(term: Term): Candidate {
    const { members } = term;
    const activeRows: number[] = [];
    this.masks.forEach((kept, row) => isActive(term, kept) && activeRows.push(row));
    const logCount = sumSimple(
      members.map((_, index) => Math.log((this.segments.length - index) / (index + 1))),
    );
    return {
      term,
      activeRows,
      penalty: TERM_PENALTY + logCount + (members.length > 1 ? Math.LN2 : 0),
    };
  }

  /** Gram-Schmidt. `weights` gives each vector in terms of the intercept and `terms`. */
  private createBasis(terms: Term[]): BasisVector[] {
    const basis: BasisVector[] = [];
    [this.scales, ...terms.map((term) => this.getColumn(term))].forEach((column, index) => {
      const vector = removeProjection(column, basis);
      const squares = computeDotProduct(vector, vector);
      if (squares <= MIN_INFORMATION * computeDotProduct(column, column)) return;
      const weights = Array.from({ length: terms.length + 1 }, (_, own) =>
        basis.reduce(
          (sum, each) => sum - computeDotProduct(each.vector, column) * each.weights[own]!,
          Number(own === index),
        ),
      );
      const normalize = (value: number): number => value / Math.sqrt(squares);
      basis.push({ vector: vector.map(normalize), weights: weights.map(normalize) });
    });
    return basis;
  }

  private getColumn(term: Term | undefined): number[] {
    return this.scales.map((scale, row) => (term && isActive(term, this.masks[row]!) ? scale : 0));
  }

  private getResponse(): number[] {
    return this.scales.map((scale, row) => scale * this.means[row]!);
  }
}

interface BasisVector {
  vector: number[];
  weights: number[];
}

function removeProjection(column: number[], basis: BasisVector[]): number[] {
  return basis.reduce((rest, { vector }) => {
    const length = computeDotProduct(vector, rest);
    return rest.map((value, row) => value - length * vector[row]!);
  }, column);
}

function computeDotProduct(a: number[], b: number[]): number {
  return a.reduce((sum, value, index) => sum + value * b[index]!, 0);
}

function isSameTerm(a: Term | null, b: Term | null): boolean {
  if (!a || !b) return a === b;
  const { members, mode } = a;
  return (
    mode === b.mode &&
    members.length === b.members.length &&
    members.every((one) => b.members.includes(one))
  );
}
