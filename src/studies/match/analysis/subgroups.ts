/** Compares each group's figures, and the gaps between groups. */
import type { SampleSummary } from '../../../references/summary.ts';
import {
  compareEstimates,
  compareShares,
  createCheck,
  createContrast,
  getRelativeDistance,
  subtractContrasts,
} from './checks.ts';
import { getMarginUnit } from './columns.ts';
import type { Check, GapPattern, SubgroupFigure, SubgroupMatch } from './findings.ts';

type Gap = NonNullable<SubgroupFigure['gap']>;

/** Real gaps are small: that between the sexes in PHQ-9 is 0.21 SDs, and losing it must not pass. */
const GAP_MARGIN_FACTOR = 0.75;

export interface SubgroupComparison {
  /** Every group and every pair of groups. */
  checks: Check[];
  /** Call it once the checks have their status. */
  createMatches(): SubgroupMatch[];
}

export function compareSubgroups(
  synthetic: SampleSummary,
  reference: SampleSummary,
  getName: (referenceName: string) => string,
  margin: number,
): SubgroupComparison {
  const variables = reference.groupings.map(({ name: byName, groups }, groupingIndex) => {
    const by = getName(byName);
    const syntheticGroups = synthetic.groupings[groupingIndex]!.groups;
    const figures = reference.columns.flatMap((column, columnIndex) => {
      if (column.name === byName) return [];
      const isOrdered = column.kind === 'ordered';
      // The first of two categories mirrors the second.
      const indices = [...column.means.keys()].slice(column.means.length === 2 ? 1 : 0);
      return indices.map((index) => {
        const name = isOrdered
          ? `the mean of ${getName(column.name)}`
          : `the share of "${column.categories[index]}" in ${getName(column.name)}`;
        const figure = isOrdered ? 'mean' : 'share';
        const limit = margin * getMarginUnit(column, index);
        const cells = groups.map(({ label, means }, group) => {
          const [own, people] = [
            syntheticGroups[group]!.means[columnIndex]![index] ?? null,
            means[columnIndex]![index],
          ];
          if (!people) return null;
          const compare = isOrdered ? compareEstimates : compareShares;
          const check = compare(
            { figure, label: `${name} where ${by} is ${label}` },
            own,
            people,
            limit,
          );
          return { label, check, contrast: createContrast(own, people) };
        });
        const ranked = cells
          .filter((cell) => cell?.contrast)
          .sort((a, b) => b!.check.reference - a!.check.reference);
        const gaps = ranked.flatMap((higher, rank) =>
          ranked.slice(rank + 1).map((lower): Gap => ({
            ...createCheck(
              {
                figure,
                label: `the gap in ${name} between ${by} ${higher!.label} and ${lower!.label}`,
              },
              higher!.check.synthetic! - lower!.check.synthetic!,
              higher!.check.reference - lower!.check.reference,
              subtractContrasts(lower!.contrast!, higher!.contrast!),
              GAP_MARGIN_FACTOR * limit,
            ),
            higher: higher!.label,
            lower: lower!.label,
            pattern: null,
          })),
        );
        return { name, groups: cells.map((cell) => cell?.check ?? null), gaps };
      });
    });
    return {
      by,
      figures,
      groups: syntheticGroups.map(({ label, n, share }, index) => ({
        label,
        synthetic: { n, share },
        reference: { n: groups[index]?.n ?? 0, share: groups[index]?.share ?? 0 },
      })),
    };
  });
  const listGroupChecks = (figures: { groups: (Check | null)[] }[]): Check[] =>
    figures.flatMap(({ groups }) => groups.filter((check) => check !== null));
  return {
    checks: variables.flatMap(({ figures }) => [
      ...listGroupChecks(figures),
      ...figures.flatMap(({ gaps }) => gaps),
    ]),
    createMatches: () =>
      variables.map(({ by, groups, figures }) => ({
        by,
        groups,
        figures: figures.map(({ gaps, ...figure }) => {
          for (const gap of gaps) gap.pattern = getGapPattern(gap);
          return { ...figure, gap: findFurthest(gaps) };
        }),
        furthest: findFurthest(listGroupChecks(figures)),
      })),
  };
}

/** A check that is shown to differ outranks one that is only far off, which may be chance. */
function findFurthest<Own extends Check>(checks: Own[]): Own | null {
  const different = checks.filter(({ status }) => status === 'different');
  return (
    different.length > 0 ? different : checks.filter(({ value }) => value !== null)
  ).reduce<Own | null>(
    (best, check) =>
      best && getRelativeDistance(best) >= getRelativeDistance(check) ? best : check,
    null,
  );
}

function getGapPattern({ status, value, reference, ci }: Gap): GapPattern | null {
  if (status !== 'different') return null;
  if (value! > 0) return 'exaggerated';
  return reference + ci![1] < 0 ? 'reversed' : 'flattened';
}
