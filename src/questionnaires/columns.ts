/** The names of a questionnaire's scores in a table of respondents. */
import { getItemPrefix } from './built-in.ts';
import type { Questionnaire } from './questionnaire.ts';

/** Each scale's total, such as `phq9_total`, and then each item's score, such as `phq1`. */
export function listScoreColumns({
  id,
  scales,
  items,
}: Questionnaire): { name: string; items: number[] }[] {
  const stem = id.replace(/^.*[/\\]|\.\w+$/g, '').replace(/\W+(?=\d)/g, '');
  const prefix = getItemPrefix(id) ?? `${stem}_`;
  return [
    ...scales.map((scale) => ({ name: `${stem}_${scale.name}`, items: scale.items })),
    ...items.map((_, index) => ({ name: `${prefix}${index + 1}`, items: [index] })),
  ];
}

/** In the order of its scales. */
export function listTotalColumns(questionnaire: Questionnaire): string[] {
  const columns = listScoreColumns(questionnaire);
  return columns.slice(0, questionnaire.scales.length).map(({ name }) => name);
}
