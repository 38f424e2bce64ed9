/**
 * A GGUF file of the user's is named `local/PATH` while a study loads. Reports and run directories
 * are shared, so they name it `local/FILE.gguf#HASH`, where HASH identifies PATH.
 */
import { createHash } from 'node:crypto';

const ABSOLUTE_MODEL_NAME = /(?<![\w/])local\/((?:[a-z]:)?[\\/].*?\.gguf)(?![\\/\w])/gi;

/** Replaces each `local/ABSOLUTE_PATH.gguf` in `text`, such as a model's name or an arm's id. */
export function redactModelPaths(text: string): string {
  return text.replace(ABSOLUTE_MODEL_NAME, (_, path: string) => {
    const hash = createHash('sha256').update(path).digest('hex').slice(0, 8);
    // Either separator, since the run may come from another operating system.
    return `local/${path.split(/[\\/]/).at(-1)}#${hash}`;
  });
}
