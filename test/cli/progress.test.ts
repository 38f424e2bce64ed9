import { expect, onTestFinished, test, vi } from 'vitest';
import { ProgressLine } from '../../src/cli/progress.ts';

test("a log states a download's size first, then each phase once", () => {
  const lines = [];
  vi.stubGlobal('process', { stderr: { isTTY: false, write: (line) => lines.push(line) } });
  onTestFinished(() => vi.unstubAllGlobals());
  const progressLine = new ProgressLine();
  for (const receivedBytes of [0, 1e9, 3.4e9, 3.4e9]) {
    const download = { receivedBytes, totalBytes: 3.4e9 };
    progressLine.show({ done: 0, total: 8, calls: 0, models: [{ model: 'local/m', download }] });
  }
  vi.unstubAllGlobals();
  expect(lines).toEqual([
    expect.stringMatching(/^local\/m needs one download of 3\.4 GB/),
    expect.stringMatching(/^Downloading local\/m.* 0 of /),
    'Preparing local/m\n',
  ]);
});
