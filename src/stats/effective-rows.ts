/** Kish's effective size. */
export function countEffectiveRows(weights: ArrayLike<number>): number {
  let [sum, squares] = [0, 0];
  for (let row = 0; row < weights.length; row++) {
    sum += weights[row]!;
    squares += weights[row]! ** 2;
  }
  return sum && sum ** 2 / squares;
}

/** The mean of `getValue` over `rowCount` rows. Without `weights`, all rows count equally. */
export function computeWeightedMean(
  rowCount: number,
  getValue: (row: number) => number,
  weights?: ArrayLike<number>,
): number {
  let [sum, total] = [0, 0];
  for (let row = 0; row < rowCount; row++) {
    const weight = weights ? weights[row]! : 1;
    sum += weight * getValue(row);
    total += weight;
  }
  return sum / total;
}
