import { basename } from 'node:path';
import { sumSimple } from 'simple-statistics';
import { InputError } from '../../../input/problem.ts';
import { formatCount } from '../../../report/format.ts';
import { groupRows, type Groups } from '../../../stats/clusters.ts';
import {
  computeCrossProducts,
  keepColumns,
  type CrossProducts,
} from '../../../stats/regression/cross-products.ts';
import {
  buildDesign,
  centerValues,
  type Design,
  type Predictor,
} from '../../../stats/regression/design.ts';
import { adjustR2, fitLeastSquares } from '../../../stats/regression/least-squares.ts';
import { fitRandomIntercept } from '../../../stats/regression/random-intercept.ts';
import type { VarianceFigures, VarianceSplit } from './findings.ts';
import {
  describeDropped,
  isQuantity,
  type Observations,
  type Quantity,
  type Variable,
} from './observations.ts';

/** A fit takes time in the cube of the coefficients. Stated in docs/variance.md. */
const MAX_COEFFICIENTS = 1000;
/** Memory goes with the square of the coefficients, for each different number of ratings a text. */
const MAX_CROSS_PRODUCTS = 50_000_000;
/** Each category of a nominal rating is a fit of its own. */
const MAX_CATEGORIES = 50;

/** The figures, and what it takes to refit the model with permuted personas. */
export interface VarianceFit {
  figures: VarianceFigures;
  observations: Observations;
  design: Design;
  texts: Groups | null;
  /** One for each response: the rating, or else an indicator for each of its categories. */
  products: CrossProducts[];
  /** `designRows` is as in `computeCrossProducts`. */
  computeProducts: (designRows?: Uint32Array) => CrossProducts[];
  /** The persona's share, by the method that `figures` names. */
  computeShare: (products: readonly CrossProducts[]) => number;
}

/** Throws an InputError at `file` if the table is too small or too wide for the model. */
export function fitVariance(observations: Observations, file: string): VarianceFit {
  const { rating, variables, text, annotator, dropped, weight, isNominal } = observations;
  const rows = rating.numbers.length;
  const createRowCountError = (detail: string): InputError => {
    const message = `The table has too few usable rows (${rows})${detail}.`;
    return new InputError([message, ...dropped.map(describeDropped)].join(' '), { file });
  };
  if (rows < 2) throw createRowCountError('');

  const texts = text && groupRows(text.codes, text.values.length);
  const responses = isNominal ? createIndicators(rating, file) : [rating.numbers];
  checkCoefficientCount(variables, texts, responses.length, file);
  const design = buildDesign(variables.map(toPredictor), rows);
  const centered = responses.map((response) => centerValues(response, weight?.numbers));
  const computeProducts = (designRows?: Uint32Array): CrossProducts[] =>
    centered.map((response) =>
      computeCrossProducts(design, response, texts, designRows, weight?.numbers),
    );
  const products = computeProducts();
  if (!products[0]!.total.every(Number.isFinite))
    throw new InputError('The table has numbers that are too large to square.', { file });
  const { rank, aliased } = fitLeastSquares(products[0]!);
  if (rows <= rank)
    throw createRowCountError(` for the ${rank} coefficients of these persona variables`);

  const varies = rating.numbers.some((value) => value !== rating.numbers[0]);
  const mixed = varies && text ? computeMixedSplit(products) : null;
  const split = varies ? (mixed ?? computeLeastSquaresSplit(products)) : null;
  const computeShare = (subset: readonly CrossProducts[]): number =>
    ((mixed && computeMixedSplit(subset)) ?? computeLeastSquaresSplit(subset)).persona;
  const omitVariable = (index: number): CrossProducts[] =>
    products.map((own) =>
      keepColumns(own, (column) => design.terms[column - 1]!.predictor !== index),
    );
  const share = split && !mixed ? split.persona : null;
  const adjustedShare = share === null ? null : adjustR2(share, rows, rank);

  const figures: VarianceFigures = {
    table: basename(file),
    columns: { rating: rating.name, text: text?.name ?? null, annotator: annotator?.name ?? null },
    weight: weight?.name ?? null,
    nominal: isNominal,
    method: mixed || (text && !varies) ? 'random-intercept' : 'least-squares',
    rows,
    texts: texts?.count ?? null,
    coefficients: rank,
    marginalR2: isNominal ? null : text && split && split.persona,
    conditionalR2: isNominal ? null : mixed && 1 - mixed.residual,
    r2: isNominal ? null : share,
    adjustedR2: isNominal ? null : adjustedShare,
    tau: isNominal ? share : null,
    adjustedTau: isNominal ? adjustedShare : null,
    split,
    importance: Object.fromEntries(
      variables.map(({ name }, index) => [
        name,
        split && split.persona - computeShare(omitVariable(index)),
      ]),
    ),
    variables: variables.map((variable) => ({
      name: variable.name,
      levels: isQuantity(variable) ? null : variable.values.length,
    })),
    dropped,
    aliased: listAliased(aliased, design, variables),
  };
  return { figures, observations, design, texts, products, computeProducts, computeShare };
}

/** The indicators' variances sum to Gini's variation, which no recoding of the categories changes. */
function createIndicators({ name, numbers }: Quantity, file: string): Float64Array[] {
  const categories = [...new Set(numbers)];
  if (categories.length > MAX_CATEGORIES) {
    const message = `"${name}" has ${formatCount(categories.length)} categories, and the limit for a nominal rating is ${MAX_CATEGORIES}.`;
    throw new InputError(message, { file });
  }
  return categories.map((category) => numbers.map((value) => Number(value === category)));
}

function checkCoefficientCount(
  variables: readonly Variable[],
  texts: Groups | null,
  responseCount: number,
  file: string,
): void {
  const countColumns = (variable: Variable): number =>
    isQuantity(variable) ? 1 : variable.values.length - 1;
  const coefficients = variables.reduce((sum, variable) => sum + countColumns(variable), 1);
  const sizes = new Set(texts?.starts.subarray(1).map((end, group) => end - texts.starts[group]!));
  const limit = Math.min(
    MAX_COEFFICIENTS,
    Math.floor(Math.sqrt(MAX_CROSS_PRODUCTS / responseCount / sizes.size)),
  );
  if (coefficients <= limit) return;
  const widest = variables.reduce((a, b) => (countColumns(b) > countColumns(a) ? b : a));
  const message = `The persona variables need ${formatCount(coefficients)} coefficients, and the limit for this table is ${formatCount(limit)}. "${widest.name}" needs the most: merge its levels, declare it numeric or leave it out.`;
  throw new InputError(message, { file });
}

function toPredictor(variable: Variable): Predictor {
  if (isQuantity(variable)) return { kind: 'quantity', values: variable.numbers };
  return { kind: 'category', codes: variable.codes, levels: variable.values.length };
}

/** Nakagawa and Schielzeth's shares, or null if the text variance is not identifiable. */
function computeMixedSplit(products: readonly CrossProducts[]): VarianceSplit | null {
  const fits = products.map(fitRandomIntercept).filter((fit) => fit !== null);
  if (fits.length < products.length) return null;
  const persona = sumSimple(fits.map((fit) => fit.fixedVariance));
  const text = sumSimple(fits.map((fit) => fit.groupVariance));
  const residual = sumSimple(fits.map((fit) => fit.residualVariance));
  const total = persona + text + residual;
  return { persona: persona / total, text: text / total, residual: residual / total };
}

function computeLeastSquaresSplit(products: readonly CrossProducts[]): VarianceSplit {
  const fits = products.map((own) => fitLeastSquares(own));
  const residualSquares = sumSimple(fits.map((fit) => fit.residualSquares));
  const residual = Math.min(1, residualSquares / sumSimple(fits.map((fit) => fit.totalSquares)));
  return { persona: 1 - residual, text: null, residual };
}

function listAliased(
  columns: readonly number[],
  design: Design,
  variables: readonly Variable[],
): VarianceFigures['aliased'] {
  return variables.flatMap((variable, index): VarianceFigures['aliased'] => {
    const isOwn = ({ predictor }: { predictor: number }): boolean => predictor === index;
    const terms = columns.map((column) => design.terms[column - 1]!).filter(isOwn);
    if (terms.length === design.terms.filter(isOwn).length)
      return [{ variable: variable.name, level: null }];
    if (isQuantity(variable)) return [];
    return terms.map(({ level }) => ({ variable: variable.name, level: variable.values[level!]! }));
  });
}
