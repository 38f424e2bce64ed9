/** Keystroke to preview in real VS Code, against the built-in Markdown preview. */
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Frame, Page } from 'playwright-core';
import { median, quantile } from 'simple-statistics';
import type * as vscode from 'vscode';
import { measurePreviewLatency, type Surface } from './keystrokes.ts';

/** What is used of test/editor/support/workbench.ts, which has no types. */
interface Workbench {
  page: Page;
  write(files: Record<string, string>): Promise<void>;
  open(name: string, editor?: string): Promise<void>;
  command(id: string): Promise<void>;
  evaluate<Result>(run: (api: typeof vscode) => Result): Promise<Result>;
  reset(): Promise<void>;
  close(): Promise<void>;
}

const { values } = parseArgs({ options: { samples: { type: 'string', default: '20' } } });
const WARM_UP = 3;
const ANCHOR = 'Typing here:';
const SENTENCE = 'You work long shifts, and you like to walk home along the river.\n';
const PERSONA = 'persona: { age: 48, job: nurse }';

const APPLICATION = `PROMPT = f"""You are a {job}.\n${SENTENCE.repeat(10)}"""\n`;
const TURNS = Array.from({ length: 20 }, (_, index) => `Question ${index + 1}`).join(', ');

const createPersona = (keys: string, sentences = 10): string =>
  `---\n${keys}\n---\nYou are a {{age}}-year-old {{job}}.\n${SENTENCE.repeat(sentences)}${ANCHOR}`;
const people = Array.from(
  { length: 100_000 },
  (_, row) => `${row},${18 + (row % 70)},job ${row % 400}`,
);

const CASES = [
  { name: 'GAD-7 and PHQ-9', text: createPersona(PERSONA) },
  { name: 'IPIP-100', text: createPersona(`${PERSONA}\nquestionnaire: ipip-100`) },
  { name: '100,000-row population', text: createPersona('population: people.csv') },
  { name: 'A prompt ten times as long', text: createPersona(PERSONA, 110) },
  {
    name: 'A linked Python prompt and 20 turns',
    text: createPersona(
      `${PERSONA}\nprompt: { file: app.py, symbol: PROMPT }\nconversation: { turns: [${TURNS}], checkpoints: [0, 20] }`,
    ),
  },
];

const EDITORS = {
  markdown: {
    file: 'a.md',
    editor: 'default',
    opens: 'markdown.showPreviewToSide',
    selector: 'div.markdown-body',
  },
  custom: {
    file: 'a.persona',
    editor: 'personaLab.editor',
    opens: undefined,
    selector: '.columns',
  },
  text: {
    file: 'a.persona',
    editor: 'default',
    opens: 'personaLab.openPreview',
    selector: '.columns',
  },
};

async function waitForPreviewFrame(page: Page, selector: string): Promise<Frame> {
  for (const end = Date.now() + 60_000; Date.now() < end; await setTimeout(50)) {
    for (const frame of page.frames()) {
      const count = frame.locator(selector, { hasText: ANCHOR }).count();
      if (await count.catch(() => 0)) return frame;
    }
  }
  throw new Error(`No preview appeared in ${selector}.`);
}

async function openSurface(
  code: Workbench,
  kind: keyof typeof EDITORS,
  text: string,
): Promise<Surface> {
  const { page } = code;
  const { file, editor, opens, selector } = EDITORS[kind];
  await code.reset();
  await code.write({
    [file]: text,
    'app.py': APPLICATION,
    'people.csv': `id,age,job\n${people.join('\n')}`,
  });
  await code.open(file, editor);
  if (opens) await code.command(opens);
  const shownIn = await waitForPreviewFrame(page, selector);
  const typedIn = opens ? page.mainFrame() : shownIn;
  await typedIn
    .locator(opens ? '.monaco-editor .view-line' : '.cm-line')
    .first()
    .click();
  await page.keyboard.press('ControlOrMeta+End');
  return { page, typedIn, shownIn, selector, anchor: ANCHOR };
}

async function sampleLatencies(surface: Surface, keys: number, samples: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < samples) times.push(await measurePreviewLatency(surface, keys));
  return times;
}

type Watched = typeof globalThis & { maxStallMs: number };

function watchForStalls(): void {
  let last = performance.now();
  (globalThis as Watched).maxStallMs = 0;
  setInterval(() => {
    const watched = globalThis as Watched;
    watched.maxStallMs = Math.max(watched.maxStallMs, performance.now() - last);
    last = performance.now();
  }, 5);
}

function takeMaxStall(): number {
  const { maxStallMs } = globalThis as Watched;
  (globalThis as Watched).maxStallMs = 0;
  return maxStallMs;
}

const harness = new URL('../../test/editor/support/launch.ts', import.meta.url).href;
const { launchVsCode } = (await import(harness)) as {
  launchVsCode: (options: { unpackaged: boolean }) => Promise<Workbench>;
};
const code = await launchVsCode({ unpackaged: true });
try {
  await code.evaluate(watchForStalls);
  const samples = Number(values.samples);
  console.log(
    '| File | Editor | One key, ms (median, 90%) | Times faster | End of a word, ms | Longest host stall, ms |',
  );
  console.log('|---|---|--:|--:|--:|--:|');
  for (const { name, text } of CASES) {
    let markdown = 0;
    for (const kind of ['markdown', 'custom', 'text'] as const) {
      await code.evaluate(takeMaxStall);
      const surface = await openSurface(code, kind, text);
      await sampleLatencies(surface, 1, WARM_UP);
      const single = await sampleLatencies(surface, 1, samples);
      const word = await sampleLatencies(surface, 5, samples / 4);
      if (kind === 'markdown') markdown = median(single);
      const cells = [
        `${name} (${text.length} characters)`,
        {
          markdown: 'Markdown preview',
          custom: 'Persona editor',
          text: 'Text, preview to the side',
        }[kind],
        `${median(single).toFixed(0)}, ${quantile(single, 0.9).toFixed(0)}`,
        (markdown / median(single)).toFixed(1),
        median(word).toFixed(0),
        (await code.evaluate(takeMaxStall)).toFixed(0),
      ];
      console.log(`| ${cells.join(' | ')} |`);
    }
  }
} finally {
  await code.close();
}
