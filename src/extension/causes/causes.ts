/** From a search's report to what the editors show. It is loaded only for a file that has one. */
import { resolve, dirname } from 'node:path';
import type { Span } from '../../input/problem.ts';
import { formatQuantity, joinSentences } from '../../report/format.ts';
import { describeEffect, describeInteraction } from '../../studies/ablate/document/format.ts';
import { locateSegment } from '../../studies/ablate/prompt/locate.ts';
import type { Segment } from '../../studies/ablate/prompt/segments.ts';
import type { AblationReport } from '../../studies/ablate/report/report.ts';

/** The argument of `personaLab.tryWithout`. `file` is the .persona file, and all paths are absolute. */
export interface Removal {
  file: string;
  segments: Segment[];
}

export interface Cause {
  /** The absolute path of the file that has the segment. */
  file: string;
  locate(text: string): Span | undefined;
  message: string;
  fixTitle: string;
  removal: Removal;
}

export function listCauses(file: string, report: AblationReport, isStale: boolean): Cause[] {
  const segments = report.segments.map((segment) => ({
    ...segment,
    file: segment.file === report.provenance.file ? file : resolve(dirname(file), segment.file),
  }));
  return segments
    .filter(({ confirmed }) => confirmed)
    .map((segment) => {
      const hiding = segment.measuredWithout.map((index) => segments[index]!);
      const title =
        hiding.length > 0
          ? `Try without this text and the ${formatQuantity(hiding.length, 'segment')} that would hide its effect`
          : 'Try without this text';
      const message = joinSentences(
        `This text ${describeEffect(segment, report)} on ${report.label}, with ${report.model}.`,
        describeInteraction(segment, report),
        isStale && 'The file has changed since this was measured.',
      );
      return {
        file: segment.file,
        locate: (text: string) => locateSegment(text, segment),
        message,
        fixTitle: title,
        removal: { file, segments: [segment, ...hiding] },
      };
    });
}
