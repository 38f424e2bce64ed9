/** What to do about a result: a button in the editor, and a command elsewhere. */

export interface NextStep {
  action:
    | 'run'
    | 'resume'
    | 'explain'
    | 'findCause'
    | 'suggestFix'
    | 'judge'
    | 'runWithModel'
    | 'editStudy'
    | 'showReplies';
  /** Of the button. */
  label: string;
  text: string;
  /** The arguments of `persona`. Some may be `PLACEHOLDERS`. */
  command: string[];
  /** With `editStudy`: the value to set in the front matter. */
  edit?: { keys: string[]; value: string | number };
}

/** A report holds no paths, so a command has these in their place. */
export const PLACEHOLDERS = { file: 'FILE', directory: 'RUN_DIRECTORY' };

export type CommandPaths = Partial<typeof PLACEHOLDERS>;

/** `quote` is the shell's. A path that `paths` lacks stays a placeholder. */
export function formatCommand(
  { command }: NextStep,
  { file, directory }: CommandPaths,
  quote = quotePosixArgument,
): string {
  const paths = new Map([
    [PLACEHOLDERS.file, file],
    [PLACEHOLDERS.directory, directory],
  ]);
  return ['persona', ...command.map((each) => quote(paths.get(each) ?? each))].join(' ');
}

export function quotePosixArgument(argument: string): string {
  return /^[\w./:,=-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
}
