import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ColumnSummary } from '../../tables/describe-columns.ts';
import { pickItem, promptForText, requireAnswer } from '../notify.ts';

/** Asks for a table's columns one part at a time. A column that is picked is not offered again. */
export class ColumnPicker {
  private readonly title: string;
  private columns: ColumnSummary[];

  constructor(task: string, path: string, columns: ColumnSummary[]) {
    this.columns = columns;
    this.title = `${task}: ${basename(path)}`;
  }

  async pickOne(placeHolder: string): Promise<ColumnSummary> {
    return (await this.pickOptional(placeHolder))!;
  }

  /** With `description`, an extra item stands for no column, and describes the effect of that. */
  async pickOptional(
    placeHolder: string,
    description?: string,
  ): Promise<ColumnSummary | undefined> {
    const none = { label: '$(circle-slash) None', description, column: undefined };
    const items = [...(description ? [none] : []), ...this.columns.map(createPickItem)];
    const { column } = await pickItem(items, this.getPromptOptions(placeHolder));
    return column && this.removeColumns([column])[0];
  }

  async pickMany(
    placeHolder: string,
    candidates = this.columns,
    preselected: ColumnSummary[] = [],
  ): Promise<ColumnSummary[]> {
    const options = { ...this.getPromptOptions(placeHolder), canPickMany: true as const };
    const offered = candidates.map((column) => ({
      ...createPickItem(column),
      picked: preselected.includes(column),
    }));
    const items = await requireAnswer(vscode.window.showQuickPick(offered, options));
    return this.removeColumns(items.map(({ column }) => column));
  }

  /** Asks only if a numeric column has a name such as `weight` or `wtssall`. */
  async pickWeight(): Promise<string | undefined> {
    if (!this.columns.some(({ name, numeric }) => numeric && /weight|wgt|^wt|wt$/i.test(name)))
      return;
    return (await this.pickOptional('Which column holds survey weights?', 'all rows count equally'))
      ?.name;
  }

  /** Comma-separated, and possibly empty. */
  async promptForList(prompt: string, placeHolder: string): Promise<string[]> {
    const text = await promptForText({ ...this.getPromptOptions(placeHolder), prompt });
    return text.split(',').flatMap((entry) => entry.trim() || []);
  }

  private removeColumns(picked: ColumnSummary[]): ColumnSummary[] {
    this.columns = this.columns.filter((column) => !picked.includes(column));
    return picked;
  }

  private getPromptOptions(placeHolder: string): vscode.QuickPickOptions {
    return { title: this.title, placeHolder, ignoreFocusOut: true };
  }
}

function createPickItem(column: ColumnSummary): vscode.QuickPickItem & { column: ColumnSummary } {
  const more = column.distinctValues > column.examples.length ? ', …' : '';
  return { label: column.name, description: column.examples.join(', ') + more, column };
}
