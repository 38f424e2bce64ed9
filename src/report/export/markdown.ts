import { createMethodsBlocks } from '../blocks.ts';
import {
  formatDiffLine,
  formatStatistics,
  getGroupHeading,
  selectBriefSections,
  selectChangeContext,
  STATUS_TEXT,
  TONE_SIGNS,
  type Block,
  type Cell,
  type FileResult,
  type Finding,
  type Methods,
  type Table,
} from '../document.ts';
import { toPrintable, toPrintableLine } from '../printable.ts';
import { formatCommand } from '../next-step.ts';
import { toSentence } from '../format.ts';

/** A summary of many files for a CI job's page: one row each, then each one's main tables. */
export function renderMarkdown(results: FileResult[]): string {
  const overview = formatTable({
    title: 'Files',
    columns: [{ label: 'File' }, { label: 'Expectations' }, { label: 'Result' }],
    rows: results.map((result) => ({
      cells: [result.file, formatGate(result), result.document?.headline ?? ''].map((text) => ({
        text,
      })),
    })),
  });
  const details = results.flatMap(({ file, error, document }) => {
    const opening = [`## ${escapeMarkdown(file)}`, error && formatCodeBlock(error)];
    if (!document) return opening;
    const { nextStep } = document;
    // `file` is the run directory if the command was given one.
    const paths = file.endsWith('.persona') ? { file } : { file: document.file, directory: file };
    return [
      ...opening,
      escapeMarkdown(document.byline.join(' · ')),
      document.status && `**${STATUS_TEXT[document.status]}**`,
      formatFinding(document.verdict),
      ...(nextStep
        ? [
            `**Next:** ${escapeMarkdown(nextStep.text)}`,
            formatCodeBlock(formatCommand(nextStep, paths), 'sh'),
          ]
        : []),
      escapeMarkdown(formatStatistics(document.statistics)),
      formatBlock({ type: 'findings', findings: document.notes }),
      ...selectBriefSections(document).flatMap(({ title, blocks }) => [
        `### ${escapeMarkdown(title)}`,
        ...blocks.map((block) => formatBlock(block, '####')),
      ]),
    ];
  });
  return joinParagraphs(['# Persona Lab', overview, ...details]);
}

export function renderMethods(methods: Methods): string {
  return joinParagraphs([
    '# Methods',
    ...createMethodsBlocks(methods).map((block) => formatBlock(block)),
  ]);
}

function formatGate({ document, error }: FileResult): string {
  if (error !== undefined || !document) return `${TONE_SIGNS.bad} Error`;
  const { isMeasured = true, cases = [] } = document.gate ?? {};
  if (!isMeasured) return `${TONE_SIGNS.bad} Not measured`;
  if (cases.length === 0) return 'None set';
  const isMet = cases.every(({ status }) => status === 'pass');
  return isMet ? `${TONE_SIGNS.good} Met` : `${TONE_SIGNS.bad} Not met`;
}

function joinParagraphs(parts: (string | undefined)[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function formatBlock(block: Block, headingMark = '##'): string | undefined {
  switch (block.type) {
    case 'heading':
      return `${headingMark} ${escapeMarkdown(block.text)}`;
    case 'text':
    case 'aside':
      return escapeMarkdown(block.text);
    case 'code':
      return formatCodeBlock(block.text);
    case 'messages':
      return block.messages
        .map(({ role, content }) => `${role}:\n\n${formatCodeBlock(content)}`)
        .join('\n\n');
    case 'findings':
      return block.findings
        .map((finding) => `- ${TONE_SIGNS[finding.tone]} ${formatFinding(finding)}`)
        .join('\n');
    case 'facts':
      return block.facts.map((fact) => `- ${escapeMarkdown(fact.join(': '))}`).join('\n');
    case 'table':
      return formatTable(block.table);
    case 'diff':
      return formatCodeBlock(
        selectChangeContext(block.diff.lines).map(formatDiffLine).join('\n'),
        'diff',
      );
    default:
      return undefined;
  }
}

function formatFinding({ label, text }: Finding): string {
  return label
    ? `**${escapeMarkdown(toSentence(label))}** ${escapeMarkdown(text)}`
    : escapeMarkdown(text);
}

function formatTable({ columns, rows, footnote }: Table): string {
  const formatRow = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const formatCell = ({ text, detail = '' }: Cell): string => escapeMarkdown(`${text} ${detail}`);
  const lines = [
    formatRow(columns.map(({ label, detail }) => formatCell({ text: label, detail }))),
    formatRow(columns.map(({ numeric }) => (numeric ? '--:' : '---'))),
    ...rows.flatMap(({ cells }, index) => {
      const group = getGroupHeading(rows, index);
      const heading = group
        ? [formatRow(columns.map((_, column) => (column ? '' : `**${escapeMarkdown(group)}**`)))]
        : [];
      return [...heading, formatRow(cells.map(formatCell))];
    }),
  ];
  return lines.join('\n') + (footnote ? `\n\n${escapeMarkdown(footnote)}` : '');
}

// What marks text up anywhere, what starts a bare link, and what starts a list.
const MARKUP = /[\\`*_[\]<>|~&#$@]|:(?=[^\s\d])|(?<=www)\.|^[-+](?!\d)|(?<=^\d+)[.)](?!\d)/gi;

function escapeMarkdown(text: string): string {
  // No backslash keeps GitHub from linking a mention or an address, but a word joiner does.
  return toPrintableLine(text).replace(MARKUP, '\\$&').replaceAll('@', '@\u2060');
}

/** The fence is longer than any in the text, so the text cannot close it. */
function formatCodeBlock(text: string, language = 'text'): string {
  const maxRunLength = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = '`'.repeat(maxRunLength + 1);
  return `${fence}${language}\n${toPrintable(text)}\n${fence}`;
}
