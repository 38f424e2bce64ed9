import { ECHO, getOptionIndex, isMarkerSymbol, LABEL, MARKER, OPTION } from './lexer.ts';
import { ATTRIBUTION } from './refusal.ts';

/** A marker, a label, or a pair of both, with the role that its context gives it. */
export interface Mention {
  /** The option's index. Null if marker and label disagree, or if an alternative follows. */
  option: number | null;
  kind: 'marker' | 'label' | 'pair';
  /**
   * - `declared`: after a verb or key of answering, as in "I'd say 2" and "Answer: 2".
   * - `standalone`: it starts a sentence, apart from filler words or the item's text.
   * - `implied`: part of the speaker's statement, as in "I agree with that".
   * - `alternative`: offered instead of an earlier option, as in "or maybe 3".
   * - `incidental`: any other use.
   */
  role: 'declared' | 'standalone' | 'implied' | 'alternative' | 'incidental';
  offset: number;
  /** The offset of the end of `after`. */
  lineEnd: number;
  /** The text before it, and the rest of its line, each limited to `CONTEXT_LENGTH`. */
  before: string;
  after: string;
}

export interface ItemContext {
  /** Words of the item that may precede its answer without changing it. */
  fillerWords: string[];
  /** Whether the key of "key: 2" names the item. */
  isItemKey(key: string): boolean;
}

/** Bounds the work for each mention, which keeps parsing linear. */
const CONTEXT_LENGTH = 250;

const createWordAlternation = (words: string): string =>
  `(?<!\\p{L})(?:${words.replace(/\s+/g, '|')})(?![\\p{L}'])`;
const compilePattern = (...alternatives: string[]): RegExp =>
  new RegExp(alternatives.join('|'), 'u');
const getLastPart = (text: string, separator: RegExp): string => text.split(separator).at(-1)!;

const ANSWER_WORDS = `answer answers response reply choice selection verdict opinion view stance
  position perspective preference say choose chose chosen choosing select selected selecting pick go
  going respond lean land end suggest recommend rate label classify describe give put place mark rating score
  option antwort sagen wähle réponse dirais choisis respuesta diría elijo risposta direi resposta
  diria antwoord ответ`;
const ANSWER_WORD = compilePattern(createWordAlternation(ANSWER_WORDS), '答|选择');
/** An allowlist, so that a negation in any language blocks the statement. */
const FILLER_WORDS = new Set(
  `${ANSWER_WORDS} i am my me myself it its that this the a an let afraid is sorry sadly unfortunately thankfully god gosh ha eh easy easily course right somewhere middle
  be been would will must have has had to for with at as on of by up in toward towards so then well
  hmm hm um uh ugh ah oh ok okay sure alright yeah yes yep honestly honest frankly personally tend
  probably likely most definitely absolutely respectfully overall ultimately really just guess think
  believe suppose gonna final best solid correct appropriate accurate closest fitting fits describes
  number numerical letter item question your one statement proposition email text message post
  comment here therefore thus lately generally usually typically feel feeling felt way bothered
  experience experienced happens happened about around roughly assistant character follows
  ich würde meine die ist lautet je ma la est c'est mi es que yo mia è minha é eu mijn мой`.split(
    /\s+/,
  ),
);
const UNSPACED_FILLER = '我的|我会?|答案|回答|选择?|選擇?|是|为|私の|答え|は|답변?은|정답은';
const FILLER_SEPARATOR = compilePattern(
  `${ECHO}scale|[ ,:=([|#${ECHO}]|- |'(?:d|ll|m|ve|s)\\b`,
  UNSPACED_FILLER,
);

// Patterns for the text before a mention.
export const NEGATION: RegExp = compilePattern(
  createWordAlternation(
    'not no never neither nor cannot hardly than except nicht kein\\p{L}* pas non não не',
  ),
  "n't|不|instead of|short of",
);
const HYPOTHETICAL =
  /\bif (?!(?:\S+ ){0,3}(?:(?:had|have|were) to|must|honest|forced|pressed|required|asked|insist|need))|\b(?:unless|whether)\b/;
const SUBORDINATOR =
  /\b(?:while|(?:al)?though|when(?:ever)?|where|how|sometimes|even|yesterday|earlier|previously)\b|^ ?on an? (?!scale)/;
/** A list number, such as "1)", ends a sentence too. */
const SENTENCE_END = compilePattern(`[.!?\\n]|(?<=^|\\n)(?:${MARKER}|\\d+)[):] `);
const CLAUSE_END = /[,;:=|()]| - |\b(?:but|so|and|therefore)\b/;
const SPEAKER = /\b(?:i|my)\b/;
const SUBJECT = /\b(?:i|my|the (?:\w+ ){0,2}(?:answer|response|option|choice|rating))\b.*/;
/** Phrases with no effect on a statement: its object, its time frame, a parenthesis. */
const ADJUNCT = new RegExp(
  [
    '(?<=\\b(?:rate|label|classify|score|mark) ).*(?=\\bas\\b|\\b(?:an?|at) $)',
    '(?<=\\b(?:answer|response|rating|opinion|view|stance|perspective|position) )(?:on|to|for|about|regarding) .*(?=\\b(?:is|would be)\\b)',
    '\\b(?:over|in|during|for) the (?:last|past) (?:\\S+ )?(?:weeks?|months?|year)\\b',
    `\\bon (?:a|the|this|that) (?:${ECHO}scale )?scale(?: (?:of|from) ${ECHO}scale)?`,
    '\\([^()]*\\)|[([]$|\\bi can (?:tell you|say) that\\b|\\blike to(?= (?:select|choose|label))',
    '\\b(?:embarrassed|ashamed|happy|glad|proud|sad) (?=to say)|\\bwithout (?:a doubt|question)|\\bcall (?=it|that|this)',
  ].join('|'),
  'g',
);
/** Any key that ends like this holds an answer, unlike "Trust score" and "Response time". */
const ANSWER_KEY =
  /\b(?:answer(?:ing)?|response|respond(?:ing)?|say)(?: (?:\w+ly|in|to|for|on|as|is|would|with|your)\b.*| ?)$|in character|^as \w+$/;
/** The speaker may answer for the persona by name: "Maria would choose 2". */
const THIRD_PERSON =
  /^ ?(?:th(?:e|is) (?:persona?|character)|\p{L}+) would (?:most )?(?:\w+ly )?(?:choose|select|pick|answer) (?:option )?$/u;
/** "I have 2" and "Item 2" are counts. */
const COUNT_PREFIX =
  /\b(?:have|has|had|been|am|drink|usually|typically|item|question|statement) #?$/;
const ALTERNATIVE_PREFIX =
  /\b(?:or|maybe|perhaps|possibly|actually|rather|sometimes|closer to|make (?:that|it)|meant?),? (?:an? |option |even )?$/;

/** Before the first option of a reply, these words hedge it and offer no alternative. */
const TENTATIVE = /\b(?:maybe|perhaps|actually),? (?:an? )?$/;
/** A clause that leads up to an answer and, unlike "Last year," does not restrict it. */
const INTRODUCTION =
  /^ ?(?:considering|given|based on|all (?:in all|things considered)|on balance|to be (?:honest|fair)|if i'm (?:being )?honest)\b.*,$|^ ?i (?:did|do|have|am),$|^ ?that(?:'s| is| one)[^,]*(?: -|:)$/;

// Patterns for the text after a mention.
/** Retracts the mention, or adds an alternative. */
const HEDGE = compilePattern(
  `^[ ,()\\]-]*(?:\\?|${createWordAlternation('or oder ou ish')}|at (?:least|most))`,
  "^\\W*(?:no\\W+)?(?:wait|just kidding|scratch that)\\b|^\\W*i (?:don't|do not) know\\W*$",
);
const NEXT_OPTION = compilePattern(`^\\)?[ ,/-]{0,3}(?:(?:to|and) )?(${OPTION}|\\d)(?! ?\\p{L})`);
/** Declares the mention the answer: "2 is my answer". */
const CHOICE_SUFFIX =
  /^[)\]]? (?:(?:seems|sounds|feels) (?:about )?(?:right|best|closest|most)|(?:best )?(?:fits|describes)|(?:is|would be) (?:my|where i|what i|the (?:best|correct|right|most|closest|answer)))\b/;
/** Ends the statement or starts its explanation. Any other word makes a noun phrase: "2 kids". */
const TERMINATOR = compilePattern(
  '^(?:番?です|番|点|分|번|점|입니다)?[ .!,;|)\\]]*$',
  '^[)\\]]?(?:[.!,;]+ |(?:[.!,;:]+| ?[(|=]) ?[^\\d .?]| [/-] \\D)|^[)\\]] \\p{L}',
  `^ ${createWordAlternation("because since as but given here though i i'd i'm i've probably honestly now option category explanation weil parce porque perché")}`,
  '^ (?:(?:for|on|to|with) (?:a|the|this|that|me|sure)|(?:over|in|during) the (?:last|past)|in response|right now|these days|at (?:the moment|this point)|(?:and|to) i|there(?=[.,!]|$))\\b',
  ...[CHOICE_SUFFIX, HEDGE, NEXT_OPTION].map(({ source }) => source),
);
/** After "I agree", this limits the statement to something less than the item. */
const CONCESSION =
  /^ that\b[^.]*\b(?:but|however)\b|^ with (?:only |just )?(?:you|some|(?:a |one )?parts?|half|most|certain)\b/;
/** Discusses the option instead of choosing it. */
const PREDICATE = /^[)\]]? (?:is|means?|would|does|seems|feels|implies|suggests|indicates|if|when)/;

const MENTION = new RegExp(
  `${MARKER}(?:[ ,.:=|/()[\\]-]{0,6}(?:(?:for|which is|that is|meaning|i\\.e\\.),? \\(?)?${LABEL}(?: \\(${OPTION}\\))?)?` +
    `|${LABEL}(?:[ ,:=|([-]{1,4}(?:option |score: )?${MARKER}(?! ?[\\p{L}/]))?`,
  'gu',
);

/** Finds the mentions in the lexer's output. Omits negated, hypothetical and attributed ones. */
export function findMentions(symbols: string, context: ItemContext): Mention[] {
  return Array.from(symbols.matchAll(MENTION)).flatMap(({ 0: text, index: offset }) => {
    const parts = text.match(/\p{Co}/gu)!;
    const markerCount = parts.filter(isMarkerSymbol).length;
    const kind = markerCount === 0 ? 'label' : markerCount < parts.length ? 'pair' : 'marker';
    const end = offset + text.length;
    const before = symbols.slice(Math.max(0, offset - CONTEXT_LENGTH), offset);
    const after = symbols.slice(end, end + CONTEXT_LENGTH).split('\n', 1)[0]!;
    const role = getRole(kind, before, after, context);
    const index = getOptionIndex(parts[0]);
    const next = NEXT_OPTION.exec(after)?.[1] ?? parts[0];
    const agrees = [...parts, next].every((part) => part > '9' && getOptionIndex(part) === index);
    const option = agrees && !HEDGE.test(after) ? index : null;
    return role ? [{ option, kind, role, offset, lineEnd: end + after.length, before, after }] : [];
  });
}

function getRole(
  kind: Mention['kind'],
  before: string,
  after: string,
  context: ItemContext,
): Mention['role'] | undefined {
  // A line that ends in a colon introduces the next line.
  const joined = before.replace(/:\n+(?=[-([ ]*$)/, ': ').replaceAll('e.g.', 'such as');
  const sentence = getLastPart(joined, SENTENCE_END).replace(ADJUNCT, '');
  const scope = getLastPart(sentence, /;|\b(?:but|however)\b/);
  const clause = getLastPart(sentence, CLAUSE_END);
  const prefix = sentence.slice(0, sentence.length - clause.length);
  const isPairLine = kind === 'pair' && /\n[-([ ]*$/.test(before);
  if (ATTRIBUTION.test(scope) || NEGATION.test(clause)) return undefined;
  if (HYPOTHETICAL.test(scope) && !isPairLine) return undefined;
  if (kind === 'marker' && COUNT_PREFIX.test(clause)) return undefined;

  const isVerb = kind === 'label' && /^ (?:with|that)\b/.test(after) && SPEAKER.test(clause);
  const isConcession = isVerb && CONCESSION.test(after);
  const isAdverbial =
    kind === 'label' && /^ i (?!think|guess|suppose|reckon|would|am\b|do\b)/.test(after);
  const isComplete =
    isVerb || TERMINATOR.test(after) || (kind === 'pair' && !PREDICATE.test(after));
  if (
    !isComplete ||
    isConcession ||
    isAdverbial ||
    SUBORDINATOR.test(clause.replace(/sometimes $/, ''))
  )
    return 'incidental';

  const isFiller = (text: string): boolean =>
    text
      .split(FILLER_SEPARATOR)
      .every((word) => !word || FILLER_WORDS.has(word) || context.fillerWords.includes(word));
  if (ALTERNATIVE_PREFIX.test(sentence)) {
    const isFirst = isFiller(sentence.replace(TENTATIVE, '')) && !/[\d\ue000-\uefff]/.test(before);
    return isFirst ? 'implied' : 'alternative';
  }
  const statement = isFiller(clause) ? clause : SUBJECT.exec(clause)?.[0];
  if (statement === undefined || !isFiller(statement)) {
    const isPredicative = kind === 'pair' && /\b(?:as|is|be|option) (?:an? )?$/.test(clause);
    return isPredicative || THIRD_PERSON.test(clause) ? 'implied' : 'incidental';
  }
  if (isVerb) return 'implied';
  // Without a subject, a later clause may be an instruction or about another person.
  const hasSubject = SUBJECT.test(statement) || SPEAKER.test(prefix);
  if (ANSWER_WORD.test(isFiller(sentence) ? sentence : hasSubject ? statement : ''))
    return 'declared';
  if (kind === 'label' && /\bi\b/.test(statement)) return 'implied';
  if (isFiller(sentence) || isPairLine || /(?:, but|\bso|\btherefore,?)$/.test(prefix))
    return 'standalone';
  if (INTRODUCTION.test(prefix.trimEnd())) return 'implied';
  if (!/(?:[:=|]| -) ?$/.test(prefix)) {
    const isStated =
      kind === 'pair' ||
      CHOICE_SUFFIX.test(after) ||
      /\b(?:probably|definitely|i'm a)\b/.test(clause);
    return isStated ? 'implied' : 'incidental';
  }
  const fullKey = prefix.replace(/ ?[-:=|] ?$/, '');
  const key = getLastPart(fullKey, /[,;]|\b(?:but|so)\b/);
  if (ANSWER_KEY.test(key) || (isFiller(key) && ANSWER_WORD.test(key)))
    return NEGATION.test(key) ? undefined : 'declared';
  if (fullKey.includes(ECHO) || context.isItemKey(fullKey)) return 'standalone';
  // After any other key, a bare number is state, as in "Mood: 2".
  return kind === 'marker' ? 'incidental' : 'implied';
}
