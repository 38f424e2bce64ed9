import { LIMITS } from '../../../input/limits.ts';
import { shortenText } from '../../../tables/table.ts';
import { formatQuantity, formatCount, formatList } from '../../../report/format.ts';
import type { Caveat } from '../analysis/caveats.ts';
import type { VarianceFindings } from '../analysis/findings.ts';
import type { Identifier, IdentifierReason } from '../analysis/identifiers.ts';
import { describeDropped } from '../analysis/observations.ts';

const MAX_LISTED_NAMES = 8;

export function createNotes(findings: VarianceFindings, caveats: readonly Caveat[]): string[] {
  return [
    ...findings.dropped.map(describeDropped),
    ...caveats.map(describeCaveat),
    findings.nominal
      ? `"${findings.columns.rating}" is nominal, so it has no R². The shares are of the variation in which category is chosen (Goodman and Kruskal's tau).`
      : null,
    describeAliased(findings),
    describeMethod(findings),
    describePersons(findings),
  ].filter((note) => note !== null);
}

export function describeIdentifier(identifier: Identifier): string {
  const { column, reason, levelCount, rowCount, isNumeric } = identifier;
  const levels = formatQuantity(levelCount, 'level');
  const advice = isNumeric ? '. If it is a quantity, declare it numeric' : '';
  const causes: Record<IdentifierReason, string> = {
    'annotator-column': 'it is the annotator column',
    'text-column': 'it is the text column',
    name: 'it has the name of one',
    'level-limit': `it has ${levels}, and the limit is ${formatCount(LIMITS.levelsOfVariable)}${advice}`,
    'few-rows-per-level': `it has ${levels} in ${formatCount(rowCount)} rows${advice}`,
    'matches-annotators': `it has one level for each annotator${advice}`,
    'matches-texts': 'it has one level for each text',
    'determines-others': `its ${levels} determine every other persona variable`,
  };
  return `Left out "${column}", which looks like an ID and not a persona variable: ${causes[reason]}.`;
}

function describeCaveat(caveat: Caveat): string {
  if (caveat.reason === 'id-case') return caveat.text;
  const column = `"${caveat.column}"`;
  switch (caveat.reason) {
    case 'possible-id':
      return `${column} has ${formatQuantity(caveat.levelCount, 'level')}. If it is an ID, the persona's share is too high: name it as the annotator, and not as a persona variable.`;
    case 'similar-levels':
      return `${column} has both "${shortenText(caveat.level)}" and "${shortenText(caveat.level.slice(0, -1))}", counted as two levels.`;
    case 'codes-as-levels':
      return `${column} has ${formatList(caveat.codes)}, which may mean "no answer". The column is a category, so each such code is a level of its own.`;
    case 'single-annotator':
      return `${column} names fewer than two annotators, so it is not used.`;
    case 'empty-annotator':
      return `Rows with no value in ${column} keep their own persona in the shuffles.`;
    case 'changing-persona':
      return `Some annotators have more than one value of ${caveat.variables.map((name) => `"${name}"`).join(', ')}. Check that ${column} names people.`;
  }
}

function describeAliased({ aliased }: VarianceFindings): string | null {
  if (aliased.length === 0) return null;
  const names = aliased.map(({ variable, level }) =>
    level === null
      ? `"${variable}"`
      : `"${variable}" = ${level ? `"${shortenText(level)}"` : 'empty'}`,
  );
  const unlistedCount = names.length - MAX_LISTED_NAMES;
  const suffix = unlistedCount > 0 ? ` and ${unlistedCount} more` : '';
  return `Dropped as aliased, being constant or determined by the other variables: ${names.slice(0, MAX_LISTED_NAMES).join(', ')}${suffix}. This does not change the fit.`;
}

function describeMethod({ method, texts, rows, split }: VarianceFindings): string | null {
  if (texts === null || !split) return null;
  if (method === 'random-intercept') {
    if (split.text === 0) return 'The texts differ no more than by chance, so their share is 0.';
    return split.residual === 0
      ? 'The texts and the persona variables determine every rating, so no residual is left.'
      : null;
  }
  const cause =
    texts === rows
      ? 'Each text has one rating'
      : texts === 1
        ? 'There is one text'
        : 'Too few texts have ratings from different personas';
  return `${cause}, so the texts' share and the conditional R² are undefined. The model is least squares.`;
}

function describePersons({ persons, method, split }: VarianceFindings): string | null {
  switch (persons?.source) {
    case 'annotator':
      return null;
    case 'column':
      return `No annotator column was named, so "${persons.column}" identifies the ${formatCount(persons.count)} people. If it does not, name the annotator column.`;
    case 'profiles':
      return `No annotator column was named, so rows with equal persona values may be one person. The verdict assumes as few as ${formatQuantity(persons.count, 'person', 'people')}.`;
    case 'rows':
      return 'There is no text column, so each row counts as another respondent. If people have several rows, name the annotator column.';
    case undefined:
      return split && method === 'random-intercept'
        ? 'If people rated several texts each, part of the persona share is chance. Name the annotator column to see how much.'
        : null;
  }
}
