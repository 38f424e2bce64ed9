import {
  countEffectiveClusters,
  encodeClusters,
  intersectClusters,
  type Clusters,
} from '../../../stats/clusters.ts';
import { inferPersons } from '../../variance/analysis/persons.ts';
import type { Case, RatingQuestion } from '../study/study.ts';

/** With fewer texts or people, in effect, intervals are marked as unreliable. */
export const MIN_CLUSTERS = 20;

export type Sample = Pick<RatingQuestion, 'cases' | 'wording' | 'nominal'>;

/** `annotator` if any case has one. Else as `inferPersons` finds. */
export type PersonGrouping = 'annotator' | 'profiles' | 'rows';

/**
 * The clusters of dependent cases: by person, and then by text if the dataset has texts. Cases with
 * no annotator and equal persona values may be one person. `gains` has each case's fall in error.
 */
export function clusterCases(
  sample: Sample,
  gains: ArrayLike<number>,
): { grouping: PersonGrouping; clusterings: Clusters[] } {
  const { cases } = sample;
  const texts = cases[0]?.text == null ? [] : [encodeClusters(cases.map(({ text }) => text))];
  if (cases.length > 0 && cases.every(({ annotator }) => annotator === null)) {
    const { source, clusters } = inferCasePersons(sample, gains);
    return { grouping: source, clusterings: [clusters, ...texts] };
  }
  const persons = cases.map(({ annotator, persona }) => annotator ?? JSON.stringify(persona));
  return { grouping: 'annotator', clusterings: [encodeClusters(persons), ...texts] };
}

function inferCasePersons(
  sample: Sample,
  gains: ArrayLike<number>,
): ReturnType<typeof inferPersons> {
  const { cases } = sample;
  const variables = Object.keys(cases[0]!.persona).map((column) =>
    encodeClusters(cases.map(({ persona }) => persona[column])),
  );
  const profiles = intersectClusters(variables);
  const stimuli = findStimuli(sample);
  // Whole profiles need no assumption, so they are split only where they are too few.
  if (stimuli && countEffectiveClusters(profiles) >= MIN_CLUSTERS)
    return { source: 'profiles', clusters: profiles };
  return inferPersons(variables, stimuli, gains);
}

/** What each case rated: its text, or else the other cells that the prompt shows. Null in a survey. */
function findStimuli({ cases, wording }: Sample): Clusters | null {
  const getKey = ({ text, content }: Case): unknown => text ?? JSON.stringify(content);
  const stimuli = encodeClusters(cases.map(getKey));
  const isSurvey = cases[0]!.text === null && (wording !== null || stimuli.count === 1);
  return isSurvey ? null : stimuli;
}
