/** It has no value if the source gives it no score. */
export interface Choice {
  value: number | undefined;
  label: string;
}

const PHRASE =
  /^(?:(?:i )?(?:don['’]?t|do not) know|unknown|not (?:applicable|reported|answered)|does not apply|n\/a|na(?! ?\p{L})|na(?= or )|missing|no (?:answer|response)|refused?|declined?|(?:i(?:['’]d)? )?(?:prefer|(?:would )?rather|choose) not)\b/iu;
/** What can follow a phrase without making an answer of it, such as "Missing a lot of work". */
const EMPTY_ENDING =
  /^(?: (?:to )?(?:say|answer|state|respond|disclose)\b.*| ?[/(,;–-].*| or .*|\.)?$/i;
/** It is also the opposite of "Improved". */
const DECLINED = /^declined?\.?$/i;
/** Phrases that are also a scale's low end, each with a word that its other labels then have. */
const LOW_ENDS = [
  [/^(?:does not apply|not applicable)/i, /\bappl(?:ie[sd]|icable)\b/i],
  [/^unknown/i, /\bknown\b/i],
  [/^no response/i, /\brespon/i],
] as const;
const USUAL_CODE = /^(?:-?(?:77+|88+|9+[6-9])|-[7-9])$/;

export function isNonAnswerPhrase(label: string): boolean {
  return PHRASE.test(label);
}

/** The choices that stand for a missing answer, such as "99 = Prefer not to say". */
export function findNonAnswers<One extends Choice>(choices: readonly One[]): One[] {
  const candidates = choices.filter(
    (choice) =>
      (PHRASE.test(choice.label) && !isLowEnd(choice, choices)) ||
      USUAL_CODE.test(String(choice.value)),
  );
  const scores = choices.flatMap((choice) =>
    candidates.includes(choice) ? [] : (choice.value ?? []),
  );
  const onScale = extendScale(scores, candidates);
  return candidates.filter(({ value, label }) => {
    const isFar = value === undefined || scores.includes(value) || !onScale.has(value);
    // "Don't know" may be scored as the middle of the scale.
    const isBetween =
      value !== undefined &&
      !scores.includes(value) &&
      scores.some((score) => score < value) &&
      scores.some((score) => score > value);
    if (isBetween) return false;
    if (!PHRASE.test(label)) return isFar && scores.length > 1;
    const isPlain = EMPTY_ENDING.test(label.replace(PHRASE, '')) && !DECLINED.test(label);
    return isPlain || isFar;
  });
}

/** Without "1 = No response" a scale would start at 2, which none does. */
function isLowEnd(choice: Choice, choices: readonly Choice[]): boolean {
  const word = LOW_ENDS.find(([phrase]) => phrase.test(choice.label))?.[1];
  if (!word || choice.value === undefined) return false;
  const others = choices.filter(({ label }) => !PHRASE.test(label));
  const scores = others.flatMap(({ value }) => value ?? []);
  if (choice.value === 1 && Math.min(...scores) === 2) return true;
  // "9 = Not applicable" may still follow a scale from "Applies a little" to "Applies fully".
  const isOnScale = scores.length === 1 || extendScale(scores, [choice]).has(choice.value);
  return isOnScale && others.some(({ label }) => word.test(label));
}

/** The scores, with the values of the `others` that extend them by at most their largest step. */
function extendScale(scores: readonly number[], others: readonly Choice[]): Set<number> {
  const sorted = scores.toSorted((a, b) => a - b);
  const step = Math.max(1, ...sorted.slice(1).map((score, index) => score - sorted[index]!));
  const scale = new Set(sorted);
  // A Set's iterator also visits what is added during it.
  for (const score of scale) {
    for (const { value } of others) {
      if (value !== undefined && Math.abs(value - score) <= step) scale.add(value);
    }
  }
  return scale;
}
