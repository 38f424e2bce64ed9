import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { formatQuantity, joinSentences } from '../../report/format.ts';
import { MIN_LABELLED } from '../../stats/prediction-powered.ts';
import { formatQuotedList } from '../../tables/table.ts';
import {
  correctAnswers,
  getMargin,
  type QuestionCorrection,
  type SurveyAnswers,
} from './analysis.ts';
import {
  formatFigureText,
  formatSubject,
  listMainFigures,
  type CorrectReport,
  type Figure,
} from './figures.ts';
import { validateCorrectOptions, type CorrectOptions } from './options.ts';
import { readRunSource, readTableSource } from './sources.ts';

/** The least worth that counts as a gain, as a multiple of the humans. */
const MIN_GAIN = 1.1;
/** In respondents, or clusters. A useless model's added worth is at most chi-square with 1 degree of freedom. */
const MAX_CHANCE_WORTH = 8;

/** Corrects a model's answers by a human sample. `path` is a table or a run. Throws an InputError. */
export async function correctEstimates(
  path: string,
  options: CorrectOptions = {},
): Promise<CorrectReport> {
  validateCorrectOptions(options);
  const isRun = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const { questions, weight, notes } = await (isRun ? readRunSource : readTableSource)(
    path,
    options,
  );
  const results = questions.map((answers) => correctAnswers(answers, options.margin));
  if (!results.some(hasEstimate)) {
    const { labelled, clusters } = results[0]!;
    const [fewest] = clusters.toSorted((a, b) => a.labelled - b.labelled);
    const message = fewest
      ? `The human answers come from only ${formatQuantity(fewest.labelled, 'value')} of "${fewest.column}". A valid interval needs ${MIN_LABELLED} clusters in effect, and unequal sizes lower that count. If the rows are independent, add --cluster none.`
      : `Only ${formatQuantity(labelled, 'row')} ${labelled === 1 ? 'has' : 'have'} a human answer. A valid interval needs ${MIN_LABELLED}${weight ? ' in effect, and unequal weights lower that count' : ''}.`;
    throw new InputError(message, { file: path });
  }
  const verdict = createVerdict(results);
  const expectations = results.flatMap((result) => checkExpectations(result, options, path));
  return {
    kind: 'correct',
    table: basename(resolve(path)),
    weight,
    ...results[0]!,
    measured: results.every(isMeasured),
    verdict,
    notes: [
      ...notes,
      ...results.flatMap((result, index) => createNotes(result, questions[index]!)),
    ],
    passed:
      expectations.length === 0 ? null : expectations.every(({ status }) => status === 'pass'),
    expectations,
    results,
  };
}

function hasEstimate(result: QuestionCorrection): boolean {
  return listMainFigures(result)[0]!.ci !== null;
}

function isMeasured(result: QuestionCorrection): boolean {
  return hasEstimate(result) && result.paired > 0;
}

function createVerdict(results: readonly QuestionCorrection[]): CorrectReport['verdict'] {
  const listSubjects = (own: QuestionCorrection[]): string =>
    formatQuotedList(own.map(formatSubject));
  const selective = results.filter((result) => hasEstimate(result) && !result.randomlyLabelled);
  if (selective.length > 0) {
    const text = `For ${listSubjects(selective)}, the model answers differently for the rows that have a human answer than for the rest. Those rows are then no random sample, and neither the human nor the corrected estimate holds for all rows.`;
    return { kind: 'not-random', text };
  }
  const unmeasured = results.filter((result) => !isMeasured(result));
  if (unmeasured.length > 0) {
    const text = `Nothing was corrected for ${listSubjects(unmeasured)}: no row has both a human answer and a prediction, or there are fewer than ${MIN_LABELLED} human answers in effect.`;
    return { kind: 'not-measured', text };
  }
  const ratios = results.flatMap((result) =>
    listMainFigures(result).map((figure) => figure.effectiveSampleSize! / result.labelled),
  );
  const hasGain = (result: QuestionCorrection): boolean => {
    const unitCount = Math.min(...[result, ...result.clusters].map(({ labelled }) => labelled));
    const minRatio = Math.max(MIN_GAIN, 1 + MAX_CHANCE_WORTH / unitCount);
    return listMainFigures(result).some(
      ({ effectiveSampleSize }) => effectiveSampleSize! > minRatio * result.labelled,
    );
  };
  const kind = results.some(hasGain) ? 'gain' : 'no-gain';
  const [first] = results as [QuestionCorrection];
  if (ratios.length === 1) return { kind, text: describeFigure(first, listMainFigures(first)[0]!) };
  const [low, high] = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(2));
  return {
    kind,
    text: `With the model's answers, each human answer is worth from ${low} to ${high} of those in a survey of humans alone. The corrected estimates hold however biased the model is.`,
  };
}

function describeFigure(
  { labelled, shares, clusters }: QuestionCorrection,
  figure: Figure,
): string {
  const { isShare, label, humanOnly, predictedOnly, effectiveSampleSize, humansNeeded } = figure;
  const name = !isShare
    ? 'mean'
    : shares.length > 0
      ? `share of ${formatQuotedList([label])}`
      : 'share';
  const unit = clusters.length > 0 ? 'human answer' : 'human';
  const worth = Math.round(effectiveSampleSize! - labelled);
  const margin = formatFigureText(figure, { estimate: humansNeeded!.margin });
  return joinSentences(
    `The corrected ${name} is ${formatFigureText(figure, figure)}.`,
    `The ${formatQuantity(labelled, unit)} alone give ${formatFigureText(figure, humanOnly)}, and the model alone ${formatFigureText(figure, predictedOnly)}.`,
    worth > 0
      ? `The model was worth ${formatQuantity(worth, `more ${clusters.length > 0 ? unit : 'respondent'}`)}.`
      : 'The model added nothing.',
    humansNeeded!.additional > 0
      ? `A margin of ±${margin} needs about ${formatQuantity(humansNeeded!.additional, `more ${unit}`)}.`
      : `The margin is within ±${margin} already.`,
  );
}

function createNotes(result: QuestionCorrection, { predicted }: SurveyAnswers): string[] {
  const missingCount = predicted.filter(Number.isNaN).length;
  const small = result.groups.filter((group) => (group.shares[0] ?? group).ci === null);
  return [
    missingCount > 0 &&
      result.paired > 0 &&
      `${formatSubject(result)}: no prediction for ${formatQuantity(missingCount, 'row')}. The mean prediction stands in, so that no human answer is lost.`,
    small.length > 0 &&
      `${formatSubject(result)}: no corrected estimate for ${formatQuotedList(small.map(({ variable, level }) => `${variable} = ${level}`))}, with fewer than ${MIN_LABELLED} ${result.clusters.length > 0 ? 'labelled clusters' : 'human answers'} in effect.`,
  ].filter((note) => note !== false);
}

function checkExpectations(
  result: QuestionCorrection,
  { expectMargin, expectWithin }: CorrectOptions,
  file: string,
): CorrectReport['expectations'] {
  if (expectWithin && result.measure === null) {
    const message = `--expect-within needs one estimate, but "${result.question}" is nominal and has a share for each answer.`;
    throw new InputError(message, { file });
  }
  return listMainFigures(result).flatMap((figure) => {
    const createOutcome = (
      option: string,
      decide: (ci: [number, number]) => CorrectReport['expectations'][number]['status'],
    ): CorrectReport['expectations'][number] => {
      const name = `${formatSubject(result)}, ${figure.label}: ${option}`;
      if (!isMeasured(result) || !result.randomlyLabelled)
        return { name, status: 'inconclusive', message: 'There is no valid corrected estimate.' };
      const margin = formatFigureText(figure, { estimate: getMargin(figure.ci!) });
      const message = `The estimate is ${formatFigureText(figure, figure)}, a margin of ±${margin}.`;
      return { name, status: decide(figure.ci!), message };
    };
    const outcomes = [];
    if (expectMargin !== undefined)
      outcomes.push(
        createOutcome(`margin at most ${expectMargin}`, (ci) =>
          getMargin(ci) <= expectMargin ? 'pass' : 'outside',
        ),
      );
    if (expectWithin) {
      const [min, max] = expectWithin;
      outcomes.push(
        createOutcome(`from ${min} to ${max}`, ([low, high]) =>
          low >= min && high <= max ? 'pass' : high < min || low > max ? 'outside' : 'inconclusive',
        ),
      );
    }
    return outcomes;
  });
}
