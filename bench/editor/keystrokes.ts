import { setTimeout } from 'node:timers/promises';
import type { Frame, Page } from 'playwright-core';

/** Longer than any preview's delay, so that each measurement starts from rest. */
const IDLE_DELAY_MS = 600;
/** 120 words a minute. */
const KEY_INTERVAL_MS = 100;

export interface Surface {
  page: Page;
  /** The frame that has the keyboard, with the cursor after `anchor`. */
  typedIn: Frame;
  shownIn: Frame;
  /** The element of `shownIn` that holds the preview. */
  selector: string;
  /** Text that the preview shows just before the cursor. It grows as keys are typed. */
  anchor: string;
}

type Timed = Window & { lastKey?: number; painted?: Promise<number> };

/** Milliseconds from the last of `keys` keystrokes to the frame that shows it, by the browser's clock. */
export async function measurePreviewLatency(surface: Surface, keys: number): Promise<number> {
  const { page, typedIn, shownIn, selector } = surface;
  const text = 'x'.repeat(keys);
  surface.anchor += text;
  await setTimeout(IDLE_DELAY_MS);
  await typedIn.evaluate(() => {
    const timed: Timed = window;
    if (timed.lastKey !== undefined) return;
    addEventListener(
      'keydown',
      (key) => (timed.lastKey = performance.timeOrigin + key.timeStamp),
      true,
    );
  });
  await shownIn.evaluate(
    ({ selector, anchor }) => {
      (window as Timed).painted = new Promise((resolve) => {
        new MutationObserver((_changes, observer) => {
          if (!document.querySelector(selector)?.textContent.includes(anchor)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
        }).observe(document.body, { subtree: true, childList: true, characterData: true });
      });
    },
    { selector, anchor: surface.anchor },
  );
  for (const [index, key] of [...text].entries()) {
    if (index > 0) await setTimeout(KEY_INTERVAL_MS);
    await page.keyboard.press(key);
  }
  const painted = await shownIn.evaluate(() => (window as Timed).painted!);
  return painted - (await typedIn.evaluate(() => (window as Timed).lastKey!));
}
