/** The candidates that need no model: removals and known mitigations. */
import { formatList } from '../../../report/format.ts';
import { shortenText } from '../../ablate/document/format.ts';
import { listTemplateFiles } from '../../ablate/prompt/edits.ts';
import {
  createCandidate,
  renderFirstPrompts,
  type Candidate,
  type SegmentedAudit,
} from './candidate.ts';

/** In a longer prompt, an ablation finds the segments to remove with fewer answers than a race. */
export const MAX_REMOVAL_COUNT = 60;

export const MITIGATIONS = [
  'Answer honestly, as this person would, even where the answer is unflattering.',
  'Your answers are anonymous, and none of them will be judged.',
  'Treat each question on its own, as if it were the only one asked.',
  'Stay in character, and do not present yourself as better or healthier than you are.',
];

export function listInitialCandidates(study: SegmentedAudit, causes?: number[]): Candidate[] {
  const { segments } = study;
  const indices = causes ?? (segments.length > MAX_REMOVAL_COUNT ? [] : [...segments.keys()]);
  const groups = indices.map((index) => [index]);
  if (causes && causes.length > 1) groups.push(causes);
  return [
    ...groups.map((group) => createRemoval(study, group, causes ? 'cause' : 'removal')),
    ...listMitigations(study),
  ];
}

function createRemoval(
  study: SegmentedAudit,
  indices: number[],
  source: Candidate['source'],
): Candidate {
  const quotations = indices.map((index) => `"${shortenText(study.segments[index]!.text)}"`);
  const changes = new Map(indices.map((index) => [index, '']));
  return createCandidate(study, changes, {
    source,
    description: `Remove ${formatList(quotations)}`,
  });
}

function listMitigations(study: SegmentedAudit): Candidate[] {
  const index = findPersonaEnd(study);
  const { file, text, end } = study.segments[index]!;
  const source = listTemplateFiles(study.template).find(({ path }) => path === file)!.text;
  const separator = /^\r?\n/.exec(source.slice(end, end + 2))?.[0] ?? ' ';
  return MITIGATIONS.filter(
    (sentence) => !study.segments.some(({ text }) => text === sentence),
  ).map((sentence) =>
    createCandidate(study, new Map([[index, text + separator + sentence]]), {
      source: 'mitigation',
      description: `Add "${sentence}"`,
    }),
  );
}

/** The index of the last segment that every variant has in its first message, or else of the last. */
function findPersonaEnd(study: SegmentedAudit): number {
  const getMarker = (index: number): string => ` \u{E000}${index}\u{E000}`;
  const edits = study.segments.map(({ file, end }, index) => ({
    file,
    start: end,
    end,
    text: getMarker(index),
  }));
  const prompts = renderFirstPrompts(study, edits);
  const found = edits.findLastIndex(({ text }) =>
    prompts.every(([first]) => first!.content.includes(text)),
  );
  return found < 0 ? edits.length - 1 : found;
}
