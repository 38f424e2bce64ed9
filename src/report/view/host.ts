import { createContext, type ComponentType } from 'preact';
import type { Chart } from '../charts/chart.ts';
import type { Link } from '../document.ts';
import type { ReplySource } from '../replies/source.ts';

/** What differs between the results panel, the editor and the HTML export. */
export interface ReportHost {
  /** Without it, no link opens the raw replies. Its identity must be stable across renders. */
  replies?: ReplySource;
  /** Shown above the replies if `replies` has only a subset. */
  repliesNote?: string;
  /** Without it, charts cannot be saved. */
  saveFile?(name: string, text: string): void;
  /** Buttons beside the title, such as Resume. */
  actions?: ReportAction[];
  /** Takes the document's next step. Null hides the step, and undefined shows its command. */
  onNextStep?: (() => void) | null;
}

export interface ReportAction {
  label: string;
  primary?: boolean;
  run(): void;
}

/** What needs scripts. The HTML export is prerendered without it, so Node does not load Plot. */
export interface Interaction {
  Drawing: ComponentType<{ chart: Chart }>;
  saveChart?: (chart: Chart) => void;
  /** The click handler for `link`. Undefined if this host cannot open it. */
  getLinkHandler(link: Link): (() => void) | undefined;
}

export const InteractionContext = createContext<Interaction | null>(null);
