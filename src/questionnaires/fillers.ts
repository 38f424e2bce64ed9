import type { Item, Questionnaire } from './questionnaire.ts';

/** Each can be done to each thing below, and none is good or bad to do. */
const VERBS = [
  ['notice', 'noticed', 'Noticing'],
  ['see', 'saw', 'Seeing'],
  ['walk past', 'walked past', 'Walking past'],
] as const;

const OBJECTS = [
  'a blue door',
  'a parked van',
  'a wall clock',
  'a street sign',
  'a wooden bench',
  'a brick wall',
  'a round table',
  'a grey carpet',
  'a bus stop',
  'a cardboard box',
  'a metal gate',
  'a striped shirt',
  'a lamp post',
  'a folded umbrella',
  'a white fence',
  'a coat hook',
  'a tiled floor',
  'a green bicycle',
  'a square window',
  'a paper calendar',
  'a plastic chair',
  'a notice board',
  'a ceiling fan',
  'a stone step',
  'a brown envelope',
  'a light switch',
  'a traffic cone',
  'a door mat',
  'a yellow pencil',
  'a flag pole',
  'a water tap',
  'a window blind',
  'a book shelf',
];

/** Added, in order, while they bring a filler nearer to the length of a real item. */
const PADDING = [
  ' on a weekday',
  ' around the middle of the day',
  ' on the way from one place to another',
  ', whether it was on the left or on the right',
  ', and whether it was near or some way off',
];

/**
 * Neutral items for the filler control. Each takes the options, the grammar and roughly the length
 * of a real item, so that a form of them is as long as the real form. The first 99 are distinct.
 */
export function createFillerItems({ items }: Questionnaire, count: number): Item[] {
  const firstPerson = items.filter(({ text }) => /^I\b/.test(text)).length > items.length / 2;
  return Array.from({ length: count }, (_, index) => {
    const { text, options } = items[index % items.length]!;
    const verb = VERBS[(index + Math.floor(index / OBJECTS.length)) % VERBS.length]!;
    let filler = `${createPrefix(text, verb, firstPerson)} ${OBJECTS[index % OBJECTS.length]}`;
    for (const padding of PADDING) {
      if (filler.length + padding.length / 2 > text.length) break;
      filler += padding;
    }
    return { text: filler + (/[.?]$/.exec(text)?.[0] ?? ''), options, reverse: false };
  });
}

function createPrefix(
  real: string,
  [plain, past, gerund]: (typeof VERBS)[number],
  firstPerson: boolean,
): string {
  if (/^how many/i.test(real)) return `How many times a month do you ${plain}`;
  if (/^how /i.test(real)) return `How often do you ${plain}`;
  if (real.endsWith('?')) return `Did you ever ${plain}`;
  if (firstPerson) return `I ${past}`;
  return real.endsWith('.') ? plain[0]!.toUpperCase() + plain.slice(1) : gerund;
}
