import { formatByteCount } from '../models/local/catalog.ts';
import type { DownloadProgress } from '../models/local/download.ts';
import { toPrintableLine } from '../report/printable.ts';
import type { Progress } from '../runs/progress.ts';
import {
  describeActivity,
  formatDownload,
  formatProgressSummary,
  formatProgress,
} from '../workflows/wording.ts';

const BAR_WIDTH = 20;
const LOG_INTERVAL_MS = 10_000;

/** One line that redraws itself in a terminal. In a log, a new line at intervals. */
export class ProgressLine {
  private lastLogTime = Date.now();
  private lastActivity = '';
  private lastLine = '';
  private readonly announcedModels = new Set<string>();

  show = (progress: Progress): void => {
    for (const { model, download } of progress.models) {
      if (!download) continue;
      // Until answers arrive, the line follows the download that they wait for.
      if (progress.done === 0) return this.showDownload(model, download);
      this.announceDownload(model, download);
    }
    const activity = progress.models.flatMap(describeActivity).map(({ kind }) => kind);
    this.draw(progress.done / (progress.total || 1), formatProgress(progress), activity.join());
  };

  showDownload(model: string, download: DownloadProgress): void {
    this.announceDownload(model, download);
    const fraction = download.receivedBytes / download.totalBytes;
    if (fraction < 1) this.draw(fraction, formatDownload(model, download), 'download');
    else this.draw(fraction, `Preparing ${model}`, 'prepare');
  }

  end(last?: Progress): void {
    this.clear();
    if (last) process.stderr.write(`${formatProgressSummary(last)}\n`);
  }

  private announceDownload(model: string, { totalBytes }: DownloadProgress): void {
    if (this.announcedModels.has(model)) return;
    this.announcedModels.add(model);
    this.clear();
    process.stderr.write(
      `${toPrintableLine(model)} needs one download of ${formatByteCount(totalBytes)}. ` +
        'If you stop it, the next run resumes it.\n',
    );
  }

  private draw(fraction: number, message: string, activity: string): void {
    const { stderr } = process;
    const text = toPrintableLine(message);
    if (stderr.isTTY) {
      const line = `${'█'.repeat(Math.round(BAR_WIDTH * fraction)).padEnd(BAR_WIDTH, '░')} ${text}`;
      if (line === this.lastLine) return;
      this.lastLine = line;
      stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
      return;
    }
    // A new kind of activity is logged immediately, but not each wait of the same kind.
    const isNewActivity = activity !== '' && activity !== this.lastActivity;
    if (!isNewActivity && Date.now() - this.lastLogTime < LOG_INTERVAL_MS) return;
    [this.lastLogTime, this.lastActivity] = [Date.now(), activity || this.lastActivity];
    stderr.write(`${text}\n`);
  }

  private clear(): void {
    this.lastLine = '';
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
