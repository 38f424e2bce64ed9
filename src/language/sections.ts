import { InputError } from '../input/problem.ts';
import { findOpeningFence, splitFrontMatter, type Sections } from '../persona/front-matter.ts';

/** For a file that is being typed: front matter that is not closed yet runs to the end. */
export function splitSections(text: string): Sections {
  try {
    return splitFrontMatter({ path: '', text });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      yaml: { start: findOpeningFence(text)!.end, end: text.length + 1 },
      bodyStart: Infinity,
    };
  }
}
