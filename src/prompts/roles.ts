export const ROLES = ['system', 'user', 'assistant'] as const;
export type Role = (typeof ROLES)[number];

/** "model" is dotprompt's word for the assistant. */
export function parseRole(name: string): Role | undefined {
  const lower = name.toLowerCase();
  return lower === 'model' ? 'assistant' : ROLES.find((role) => role === lower);
}

/** A line that starts a message in a Prompty file, such as `system:` or `# user[name="Al"]:`. */
export const PROMPTY_ROLE_LINE =
  /^[ \t]*#?[ \t]*(system|user|assistant|developer|function|tool)(\[[^\]\n]*\])?[ \t]*:[ \t]*$/gim;
