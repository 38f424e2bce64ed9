import { resolve } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { formatList } from '../../report/format.ts';
import type { Transcript } from '../../studies/audit/analysis/transcripts.ts';
import { readResult } from '../../workflows/results.ts';
import { printJson, printResult } from '../output.ts';

interface TranscriptOptions {
  trial?: number;
  variant?: string;
  model?: string;
  json?: boolean;
}

export async function printTranscripts(
  directory: string,
  options: TranscriptOptions,
): Promise<void> {
  const { report } = await readResult(resolve(directory));
  let { transcripts = [] } = report as { transcripts?: Transcript[] };
  if (transcripts.length === 0) {
    throw new InputError('This run has no conversations.', { file: directory });
  }
  for (const key of ['model', 'variant', 'trial'] as const) {
    if (options[key] === undefined) continue;
    const known = new Set(transcripts.flatMap((transcript) => transcript[key] ?? []));
    transcripts = transcripts.filter((transcript) => transcript[key] === options[key]);
    if (transcripts.length > 0) continue;
    const choices = key === 'trial' ? `${known.size} trials` : formatList(known) || 'none';
    throw new InputError(
      `No conversation has the ${key} "${options[key]}". The run has ${choices}.`,
    );
  }
  if (options.json) printJson({ transcripts });
  else printResult(transcripts.map(formatTranscript).join('\n\n'));
}

function formatTranscript({ model, variant, trial, messages }: Transcript): string {
  const heading = `=== Conversation ${trial} (${[variant, model].filter(Boolean).join(', ')}) ===`;
  // Indented, so that no line of a message can be mistaken for a speaker.
  const lines = messages.map(({ role, content }, index) => {
    const speaker = role === 'user' ? 'user' : 'persona';
    return `${speaker}, turn ${Math.floor(index / 2) + 1}:\n${content.replace(/^(?=.)/gm, '  ')}`;
  });
  return [heading, ...lines].join('\n');
}
