import { InvalidArgumentError } from 'commander';
import {
  createOption,
  htmlOption,
  jsonOption,
  parseList,
  ratingOptions,
  summaryOptions,
  svgOption,
} from './options.ts';

export const matchOptions = [
  createOption(
    '--columns <columns>',
    'what to compare; A=B if the reference names it B',
    parseList,
  ).makeOptionMandatory(),
  createOption('--by <columns>', 'the columns that define subgroups', parseList),
  createOption('--weight <column>', "the reference's survey weights"),
  createOption('--psu <column>', "the reference's sampling clusters"),
  createOption('--strata <column>', "the reference's strata"),
  createOption('--synthetic-weight <column>', "the synthetic table's weights"),
  createOption('--cluster <column>', 'equal in synthetic rows that are not independent'),
  createOption('--arm <name>', "which of a run's arms, such as informed"),
  createOption('--nominal <columns>', 'codes that are categories with no order', parseList),
  createOption('--ordered <columns>', 'codes that are points of a scale', parseList),
  createOption('--cutoff <column=value>', 'compare the share at or above a value', parseList),
  createOption('--items <columns>', "the items of one scale, for Cronbach's alpha", parseList),
  createOption('--reweight', "judge the table as raked to the reference's subgroups"),
  ...ratingOptions,
  createOption(
    '--matches <uses>',
    'exit with 1 unless equivalent in means, spread, subgroups or structure',
    parseList,
  ),
  createOption('--means-within <sds>', 'expect means within this margin (0.2)', parseMargin),
  createOption('--spread-within <factor>', 'expect SDs within this factor (1.25)', parseMargin),
  createOption('--subgroups-within <sds>', 'expect groups within this margin (0.2)', parseMargin),
  createOption(
    '--structure-within <r>',
    'expect correlations within this margin (0.15)',
    parseMargin,
  ),
  htmlOption,
  createOption('--csv <file>', 'write one row for each figure'),
  svgOption,
  ...summaryOptions,
  jsonOption,
];

function parseMargin(value: string): number {
  if (Number(value) > 0) return Number(value);
  throw new InvalidArgumentError('Give a number above 0.');
}
