interface HelperInfo {
  /** Written as `{{#name}}...{{/name}}`. */
  block: boolean;
  parameters: number;
  example: string;
  description: string;
}

/** All that a template can call. Errors, completion and hover draw on this one table. */
export const HELPERS: Record<string, HelperInfo> = {
  role: {
    block: false,
    parameters: 1,
    example: '{{role "user"}}',
    description: 'Starts a message from "system", "user" or "assistant".',
  },
  json: {
    block: false,
    parameters: 1,
    example: '{{json persona}}',
    description: 'Writes a value as JSON.',
  },
  lookup: {
    block: false,
    parameters: 2,
    example: '{{lookup pronouns sex}}',
    description: 'Writes the entry that a value names.',
  },
  if: {
    block: true,
    parameters: 1,
    example: '{{#if smoker}}...{{else}}...{{/if}}',
    description: 'Keeps its text unless the value is false, no, 0 or empty.',
  },
  unless: {
    block: true,
    parameters: 1,
    example: '{{#unless smoker}}...{{/unless}}',
    description: 'Keeps its text if the value is false, no, 0 or empty.',
  },
  ifEquals: {
    block: true,
    parameters: 2,
    example: '{{#ifEquals job "nurse"}}...{{/ifEquals}}',
    description: 'Keeps its text if the two values are equal, whatever their letter case.',
  },
  unlessEquals: {
    block: true,
    parameters: 2,
    example: '{{#unlessEquals job "nurse"}}...{{/unlessEquals}}',
    description: 'Keeps its text if the two values differ.',
  },
  each: {
    block: true,
    parameters: 1,
    example: '{{#each hobbies}}{{this}}{{/each}}',
    description: 'Repeats its text for each entry of a list.',
  },
  with: {
    block: true,
    parameters: 1,
    example: '{{#with address}}{{city}}{{/with}}',
    description: "Makes a value's entries available by name.",
  },
  persona: {
    block: true,
    parameters: 0,
    example: '{{#persona}}...{{/persona}}',
    description: 'The text that a dataset study leaves out of its arm without a persona.',
  },
  variant: {
    block: true,
    parameters: 1,
    example: '{{#variant "candid"}}...{{/variant}}',
    description: 'Text that only the named variant of the prompt has.',
  },
};
