const GOLDEN_SECTION = (3 - Math.sqrt(5)) / 2;

interface Point {
  x: number;
  y: number;
}

/**
 * Where a smooth function is least between `low` and `high`, by parabolas with golden sections to
 * fall back on (Brent 1973, Algorithms for Minimization without Derivatives, chapter 5).
 */
export function minimizeScalar(
  f: (x: number) => number,
  low: number,
  high: number,
  start: number,
  tolerance: number,
): number {
  let best: Point = { x: start, y: f(start) };
  let second = best;
  let third = best;
  let step = 0;
  let stepBefore = 0;
  while (Math.max(best.x - low, high - best.x) > 2 * tolerance) {
    const wider = (best.x < (low + high) / 2 ? high : low) - best.x;
    const parabolicStep = findVertex(best, second, third) - best.x;
    const inside =
      best.x + parabolicStep > low + tolerance && best.x + parabolicStep < high - tolerance;
    const shrinking = Math.abs(parabolicStep) < Math.abs(stepBefore) / 2;
    [stepBefore, step] =
      inside && shrinking ? [step, parabolicStep] : [wider, GOLDEN_SECTION * wider];
    const x = best.x + (Math.abs(step) < tolerance ? Math.sign(wider) * tolerance : step);
    const next = { x, y: f(x) };
    if (next.y < best.y) {
      if (x < best.x) high = best.x;
      else low = best.x;
      [best, second, third] = [next, best, second];
    } else {
      if (x < best.x) low = x;
      else high = x;
      if (next.y <= second.y || second === best) [second, third] = [next, second];
      else if (next.y <= third.y || third === best || third === second) third = next;
    }
  }
  return best.x;
}

/** Of the parabola through three points. Not finite if they lie on a line. */
function findVertex(a: Point, b: Point, c: Point): number {
  const left = (a.x - b.x) * (a.y - c.y);
  const right = (a.x - c.x) * (a.y - b.y);
  return a.x - ((a.x - b.x) * left - (a.x - c.x) * right) / (2 * (left - right));
}
