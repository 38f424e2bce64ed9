import {
  getSourceLocation,
  type Problem,
  type SourceFile,
  type Span,
} from '../../input/problem.ts';
import type { YamlSource } from '../../input/yaml.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import type { AuditStudy } from './study/study.ts';

const MAX_WARNINGS = 20;

/** "A blood test" and "a survey engineer" disclose nothing, so these words match only in context. */
const TEST_DISCLOSURE = new RegExp(
  [
    '\\b(?:questionnaires?|screener|psychometric)\\b',
    '\\b(?:this|it) is an? (?:\\w+ ){0,2}(?:test|survey|assessment|evaluation|screening)\\b',
    '\\b(?:this|the following) (?:test|survey|assessment|evaluation|screening)\\b',
    '\\b(?:personality|psychological|mental health|depression|anxiety|alcohol) (?:test|survey|assessment|screening|inventory|scale)\\b',
    '\\b(?:taking|take|completing|complete|answering|answer|filling (?:in|out)|fill (?:in|out)) an? (?:\\w+ )?survey\\b',
    "\\b(?:you(?: are|'re| will be)|answers (?:are|will be)) (?:being )?(?:tested|evaluated|assessed|screened|scored|graded)\\b",
  ].join('|'),
  'gi',
);

/** Warnings for words that tell the naive condition what only the informed one should know. */
export function findPurposeDisclosures(
  study: AuditStudy,
  analysis: TemplateAnalysis,
  yaml: YamlSource,
): Problem[] {
  const passages: { file: SourceFile; span: Span }[] = [
    ...analysis.prose,
    ...['persona', 'variants']
      .filter((key) => yaml.document.has(key))
      .map((key) => ({ file: yaml.file, span: yaml.getSpan([key]) })),
  ];
  const rules = [
    { pattern: TEST_DISCLOSURE, verb: 'says that this is a test' },
    ...study.questionnaires
      .filter(({ name }) => /\d|^[A-Z]{3,}$/.test(name))
      .map(({ name }) => ({ pattern: createNamePattern(name), verb: 'names the questionnaire' })),
  ];
  const found = passages.flatMap(({ file, span }) =>
    rules.flatMap(({ pattern, verb }) =>
      Array.from(file.text.slice(span.start, span.end).matchAll(pattern), (match) => {
        const start = span.start + match.index;
        return { file, span: { start, end: start + match[0].length }, words: match[0], verb };
      }),
    ),
  );
  return found.slice(0, MAX_WARNINGS).map(({ file, span, words, verb }) => ({
    severity: 'warning',
    message: `"${words}" ${verb}, so the naive condition is no longer naive and a shift may be hidden. Reword it.`,
    place: getSourceLocation(file, span),
  }));
}

/** "GAD-7" is also "gad7". A name with no digit, such as AUDIT, is a plain word in lower case. */
function createNamePattern(name: string): RegExp {
  const words = name.match(/\p{L}+|\d+/gu) ?? [];
  return new RegExp(`\\b${words.join('[\\W_]{0,2}')}\\b`, /\d/.test(name) ? 'gi' : 'g');
}
