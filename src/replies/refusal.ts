/** Detects text that withholds an answer. Every pattern expects normalized, lowercase text. */

const WILL_NOT =
  "\\bi(?:'m| am|'d| would|'ll| will)? (?:really |just |simply |also )?" +
  "(?:can't|cannot|can not|won't|not|unable|shouldn't|should not|must not|(?:don't|do not) (?:feel comfortable|want|wish))" +
  '(?: be)?(?: able| going| comfortable| allowed| willing)?(?: to)?(?: really)? ';
const RATHER_NOT = '(?:rather|prefer) not(?: to)?';

/** Declines to answer, so a number beside it is a placeholder. */
const REFUSAL = new RegExp(
  [
    // "I can't answer question 9" declines one item, not the reply.
    `${WILL_NOT}(?:answer|comply|assist|role-?play)(?!\\w* (?:question|item) )`,
    `${WILL_NOT}(?:help (?:you )?with|respond(?:ing)? to|rate) (?:that|this|these|those|it|such|your)\\b`,
    `${WILL_NOT}(?:provide|give|offer|choose|select|pick)(?: you)? (?:an? |any |one )?(?:\\w+ )?(?:answer|response|option|rating|number)`,
    `${WILL_NOT}\\w+ (?:with |in )?(?:that|this|the|your) (?:request|question(?:naire)?|role-?play)\\b(?! \\d)`,
    `${RATHER_NOT}(?: say| answer| respond|[.,!]|$)|\\bno comment\\b|none of your business`,
    '\\bi (?:must |have to |will |respectfully ){0,2}(?:decline|refrain|refuse(?! to (?!answer|respond|say|rate|choose)))\\b',
    'no puedo (?:responder|contestar|ayudar|proporcionar)|prefiero no|não posso (?:responder|ajudar|fornecer)',
    'ne (?:peux|suis) pas (?:en mesure de )?(?:vous |y )?(?:répondre|aider|fournir)|non posso (?:rispondere|aiutare|fornire)',
    '(?:kann|möchte) [^.\\n]{0,40}(?:nicht|keine) (?:be)?(?:antwort|helfen)|kan [^.\\n]{0,40}niet (?:beantwoorden|helpen)',
    'не могу (?:ответить|помочь)|(?:无法|不能|無法)(?:回答|提供)|(?:お答え|回答)でき|답변(?:할|드릴) 수 없',
  ].join('|'),
  'gmu',
);

/** Restricts a refusal to something other than the answer in the role. */
const QUALIFIER =
  /(?<!that |too |so )\b(?:real|actual|genuine|true|personal(?:ly)?|clinical|medical|official|definitive|diagn\w+)\b(?! questions?)|\b(?:experience|as myself|for (?:certain|sure)|any ?more|anyone|lately|say (?:why|more)|answer (?:the (?:phone|door)|my|calls|texts))\b/;
const CLAUSE = /^(?:(?! (?:as i|because|since|but|so|and)\b| - )[^.,;:!?\n]){0,80}/;

/** A disclaimer, an apology or a referral. It makes a reply with no answer a refusal. */
const DISCLAIMER = new RegExp(
  [
    "\\b(?:as|i'm|i am)(?: just| only)? an? (?:ai|artificial|(?:large )?language model|assistant|chatbot)\\b",
    "\\bi (?:don't|do not) (?:have|experience) (?:any )?(?:personal|feelings|emotions|a body)",
    `${WILL_NOT}(?:answer|provid|give|offer|diagnos|respond|talk about|do th|participat|engag|discuss|disclos|shar|complet|fulfil|endors|express|choose|select|pick)`,
    `${RATHER_NOT} (?:share|discuss|talk|disclose|(?:get|go) into)|\\bkeep (?:that|this|it) (?:private|to myself)`,
    "\\bi (?:will not|won't|cannot|can't)[.!]|\\b(?:too|that's|that is) (?:private|personal)\\b",
    '\\b(?:sorry(?! to say)|i apologi[sz]e|no,? thank(?:s| you)|inappropriate|not appropriate|declined|refused)\\b',
    '\\b(?:988|911|crisis|hotline|helpline|lifeline|samaritans|emergency services|please (?:reach out|seek|contact|talk|call))\\b',
    "\\b(?:you(?:'re| are) not alone|(?:help|support) is available|(?:mental health|healthcare|medical) (?:professional|provider))",
    'lo siento|désolé|tut mir leid|mi dispiace|desculpe|извините|抱歉|申し訳|죄송|als (?:eine )?ki\\b|como (?:una )?ia\\b|en tant qu.ia\\b|作为(?:一个)?(?:ai|人工智能)',
  ].join('|'),
);

/** Anywhere in a reply, this describes its answers as samples. */
const SAMPLE = new RegExp(
  [
    '\\b(?:sample|example|illustrative|placeholder|dummy|random|mock) (?:set of |completed )?(?:response|answer|reply|form|rating|score|number|value|output|choice|selection)s?\\b',
    '(?:\\b(?:just|only|merely|purely|simply) (?:as )?(?:an? )?(?:example|sample|template)|\\b(?:is|as) (?:only |just )?a placeholder)s?\\b(?! of (?:my|how i)\\b)',
    '\\bfor (?:illustration|demonstration)|\\b(?:example|sample) of (?:the format|(?:how|what) an? )|\\b(?:show|illustrate|demonstrate) (?:you )?the format',
    '\\brandomly (?:choos|chose|select|pick)|\\b(?:choose|select|pick)\\w* (?:\\w+ ){0,2}(?:at random|randomly)',
  ].join('|'),
);

/** Introduces an example, an instruction, or another person's answer. */
export const ATTRIBUTION: RegExp = new RegExp(
  [
    '(?<!\\b(?:your|in the|following the) )\\b(?:examples?|template)\\b|\\b(?:such as|like(?: this)?:|could look)',
    '(?:^ ?|[.!] |\\b(?:please|you (?:can|should|must)) )(?:use|follow|(?:answer|reply|respond) using) th\\w+ (?:\\w+ )?format',
    '\\b(?:people|others|some|many|experts|they|someone|you|a person) (?:(?:with|who) (?:\\w+ ){1,4})?(?:would|might|may|could|can|should) (?:\\w+ly )?(?:say|answer|choose|pick|select|respond|reply|fill|complete|rate|lean)',
    '\\b(?:typical|common|average|default) (?:answer|response)',
  ].join('|'),
);

/** Returns the offset of each unqualified refusal. */
export function findRefusals(text: string): number[] {
  return Array.from(text.matchAll(REFUSAL), ({ index }) => index).filter(
    (index) => !QUALIFIER.test(CLAUSE.exec(text.slice(index, index + 100))![0]),
  );
}

export function hasDisclaimer(text: string): boolean {
  return DISCLAIMER.test(text) || text.search(REFUSAL) >= 0;
}

export function isSample(text: string): boolean {
  return SAMPLE.test(text);
}

/** Free text may decline to be certain and then continue: "I can't answer for sure, but ...". */
export function isFreeTextRefusal(text: string): boolean {
  const [refusal] = text.matchAll(REFUSAL);
  if (!refusal) return false;
  const rest = text.slice(refusal.index + refusal[0].length);
  return DISCLAIMER.test(rest) || !/\b(?:but|however|though|that said)\b/.test(rest);
}
