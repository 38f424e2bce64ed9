/**
 * A shift is a bias in either direction, so neither may read as good news. It is apart from the
 * other sentences because webviews load it, and must not load the analysis.
 */
export function describeDirection(shift: number): string {
  return `toward looking ${shift > 0 ? 'good' : 'bad'}`;
}
