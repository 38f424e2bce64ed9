import * as z from 'zod';

/** One schema violation. */
export interface ValidationError {
  path: readonly PropertyKey[];
  /** An unknown key, a value that is not among the choices, a non-number, or any other. */
  kind: 'key' | 'choice' | 'number' | 'other';
  /** The valid keys or choices. */
  known: string[];
  message: string;
}

/** The issues must come from parsing with `getIssueMessage`. */
export function getValidationErrors(
  issues: readonly z.core.$ZodIssue[],
  parentPath: ValidationError['path'] = [],
): ValidationError[] {
  return issues.flatMap((issue): ValidationError[] => {
    const { message } = issue;
    const path = [...parentPath, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      const known = JSON.parse(message) as string[];
      return issue.keys.map((key) => ({ path: [...path, key], kind: 'key', known, message }));
    }
    if (issue.code === 'invalid_value') {
      return [{ path, kind: 'choice', known: issue.values.map(String), message }];
    }
    // Of a union's forms, the user meant the one whose type fits and that knows most of the keys.
    const matching = issue.code === 'invalid_union' ? issue.errors.filter(matchesType) : [];
    const [bestMatch] = matching.sort((a, b) => countUnknownKeys(a) - countUnknownKeys(b));
    if (issue.code === 'invalid_union' && bestMatch) {
      const errors = getValidationErrors(bestMatch, path);
      const { kind, known, path: errorPath } = errors[0]!;
      const number = issue.errors.flat().find((each) => isNumberIssue(each) && !each.path.length);
      if (!number || kind !== 'choice' || errorPath.length > path.length) return errors;
      // The value may be a number or a keyword.
      const expected = number.message.replace(/\.$/, `, or ${known.join(' or ')}.`);
      return [{ path, kind: 'number', known, message: expected }];
    }
    return [{ path, kind: isNumberIssue(issue) ? 'number' : 'other', known: [], message }];
  });
}

function isNumberIssue(issue: z.core.$ZodIssue): boolean {
  return issue.code === 'invalid_type' && ['int', 'number'].includes(issue.expected);
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

export function getIssueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      // The message is the only part of an issue that can carry the known keys to `getValidationErrors`.
      return JSON.stringify(issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : []);
    case 'invalid_type':
      if (issue.input === undefined) return 'This key is missing.';
      if (issue.input === null) return 'This key needs a value.';
      return `Expected ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
    case 'invalid_union':
      if (issue.input === undefined) return 'This key is missing.';
      return issue.input === null ? 'This key needs a value.' : 'This form of value does not fit.';
    case 'too_small':
      if (issue.origin === 'string') return 'This needs some text.';
      if (issue.origin === 'array') return `The list needs at least ${issue.minimum}.`;
      return issue.inclusive
        ? `The least is ${issue.minimum}.`
        : `It must be above ${issue.minimum}.`;
    case 'too_big':
      return `The most is ${issue.maximum.toLocaleString('en')}.`;
    default:
      return undefined;
  }
}

function matchesType(issues: readonly z.core.$ZodIssue[]): boolean {
  return !issues.some(
    (issue) =>
      issue.path.length === 0 &&
      (issue.code === 'invalid_type' ||
        (issue.code === 'invalid_union' && !issue.errors.some(matchesType))),
  );
}

function countUnknownKeys(issues: readonly z.core.$ZodIssue[]): number {
  return issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' ? issue.keys : issue.code === 'invalid_key' ? [''] : [],
  ).length;
}
