import { extname } from 'node:path';
import type { FileSource } from '../input/files.ts';
import { LIMITS } from '../input/limits.ts';
import { TABLE_EXTENSIONS } from '../tables/read-table.ts';

/** A REDCap data dictionary holds every form of a project. */
const MAX_TABLE_BYTES = 5 * LIMITS.textFileBytes;

export function isTable(path: string): boolean {
  return [...TABLE_EXTENSIONS, 'txt', 'xls'].includes(extname(path).slice(1).toLowerCase());
}

/** Other JSON is read as our own format, since JSON is YAML. */
export function isFhir(text: string): boolean {
  return /^\s*[[{<]/.test(text) && /"resourceType"|hl7\.org\/fhir/.test(text);
}

export function readQuestionnaireBytes(path: string, files: FileSource): Promise<Uint8Array> {
  return files.read(path, isTable(path) ? MAX_TABLE_BYTES : LIMITS.textFileBytes);
}
