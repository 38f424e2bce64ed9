/** A prompt with planted causes, searched through the real runner over HTTP. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ablateStudy, runStudy } from '../../src/index.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { importTestServer } from '../server.ts';
import { drawAnswer, drawCauses, EFFECT, SEGMENT_COUNT, type Scenario } from './scenarios.ts';

export interface Usage {
  answers: number;
  promptTokens: number;
}

export const SENTENCES = Array.from(
  { length: SEGMENT_COUNT },
  (_, index) => `In year ${index + 1} of your working life, you moved to another town.`,
);

async function withServer<Result>(
  scenario: Scenario,
  seed: number,
  takesN: boolean,
  run: (baseUrl: string, causes: number[]) => Promise<Result>,
): Promise<Result> {
  const random = createSeededRandom('planted', seed);
  const causes = drawCauses(scenario, random);
  const { answerAll, startServer } = await importTestServer();
  const server = await startServer({
    n: takesN ? 'honoured' : 'ignored',
    record: false,
    answer(messages: { content: string }[]) {
      const kept = causes.map((cause) => messages[0]!.content.includes(SENTENCES[cause]!));
      const isForm = /^2\. /m.test(messages.at(-1)!.content);
      return answerAll(messages, () =>
        drawAnswer(isForm ? EFFECT * scenario.countEffects(kept) : 0, random),
      );
    },
  });
  return run(server.url, causes).finally(() => server.close());
}

function writePersona(directory: string, seed: number, body: string): string {
  const file = join(directory, 'planted.persona');
  writeFileSync(file, `---\nquestionnaire: gad-7\nseed: ${seed}\n---\n${body}\n`);
  return file;
}

export function searchPlanted(
  directory: string,
  scenario: Scenario,
  seed: number,
  takesN: boolean,
): Promise<Usage & { causes: number[]; confirmed: number[] }> {
  return withServer(scenario, seed, takesN, async (baseUrl, causes) => {
    const file = writePersona(directory, seed, SENTENCES.join('\n'));
    const { report } = await ablateStudy(file, { model: 'planted', baseUrl, concurrency: 1 });
    const confirmed = report.segments.flatMap((segment, index) => (segment.confirmed ? index : []));
    return {
      causes,
      confirmed,
      answers: report.answerCount,
      promptTokens: report.provenance.inputTokens,
    };
  });
}

/** An audit of the whole prompt and of each prompt that lacks one sentence, as variants. */
export function measureLeaveOneOut(
  directory: string,
  scenario: Scenario,
  takesN: boolean,
): Promise<Usage> {
  return withServer(scenario, 0, takesN, async (baseUrl) => {
    const variants = ['', ...SENTENCES].map(
      (omitted, index) =>
        `{{#variant "v${index}"}}${SENTENCES.filter((each) => each !== omitted).join('\n')}{{/variant}}`,
    );
    const { report } = await runStudy(writePersona(directory, 0, variants.join('')), {
      model: 'planted',
      baseUrl,
      trials: 100,
    });
    const answers = report.arms.reduce((sum, { slots }) => sum + slots, 0);
    return { answers, promptTokens: report.provenance.inputTokens };
  });
}
