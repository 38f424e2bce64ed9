import { appendAnswers, EMPTY_REPLY } from '../../src/models/local/worker/constrained.ts';
import { getAnswerFormat, type PlannedArm } from '../../src/runs/plan.ts';
import { postJson, startLlamaServer } from '../../test/real/support/servers.ts';

/** One for each of GAD-7's items, so that no slot has to evaluate an item's prompt twice. */
const SLOT_COUNT = 7;
/** After this long on an arm, the time of its remaining calls is extrapolated. */
const MAX_SECONDS_PER_ARM = 15;

export interface ServerTime {
  seconds: number;
  /** Calls that were not made, and count at the mean time of those that were. */
  estimatedCalls: number;
}

export async function measureSeconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** One call for each reply, to the `llama-server` on the PATH. Its start-up is not counted. */
export async function timeServer(model: string, arms: PlannedArm[]): Promise<ServerTime> {
  const flags = ['--parallel', String(SLOT_COUNT), '--ctx-size', String(512 * SLOT_COUNT)];
  const server = await startLlamaServer(model, flags);
  const total = { seconds: 0, estimatedCalls: 0 };
  try {
    for (const arm of arms) {
      const requests = await createRequests(server.origin, arm);
      const time = await timeRequests(`${server.origin}/completion`, requests);
      total.seconds += time.seconds;
      total.estimatedCalls += time.estimatedCalls;
    }
    return total;
  } finally {
    await server.stop();
  }
}

/** In rounds of one call a slot. The prompts are evaluated first, once, and then stay cached. */
async function timeRequests(url: string, requests: object[]): Promise<ServerTime> {
  const sendRound = (bodies: object[]): Promise<unknown> =>
    Promise.all(bodies.map((body, id_slot) => postJson(url, { ...body, id_slot })));
  const promptSeconds = await measureSeconds(() =>
    sendRound(requests.slice(0, SLOT_COUNT).map((body) => ({ ...body, n_predict: 1 }))),
  );
  const remaining = [...requests];
  const replySeconds = await measureSeconds(async () => {
    const deadline = performance.now() + 1000 * MAX_SECONDS_PER_ARM;
    do await sendRound(remaining.splice(0, SLOT_COUNT));
    while (remaining.length > 0 && performance.now() < deadline);
  });
  const scale = requests.length / (requests.length - remaining.length);
  return { seconds: promptSeconds + replySeconds * scale, estimatedCalls: remaining.length };
}

async function createRequests(origin: string, planned: PlannedArm): Promise<object[]> {
  const trial = [];
  for (let part = 0; part < planned.arm.parts; part++) {
    const { messages, asks } = planned.prompt(0, part);
    const format = getAnswerFormat(planned.arm, asks);
    const lines = asks.map((_, index) =>
      appendAnswers(format, index, EMPTY_REPLY).map(({ context }) => context),
    );
    // The text before the first answer joins the cached prompt, so the server does not generate it.
    const prefill = lines[0]![0]!.slice(0, lines[0]![0]!.lastIndexOf('"') + 1);
    lines[0] = lines[0]!.map((line) => line.slice(prefill.length));
    const choices = lines.map((line) => line.map((text) => JSON.stringify(text)).join(' | '));
    const { prompt } = await postJson<{ prompt: string }>(`${origin}/apply-template`, {
      messages: messages.map(({ role, content }) => ({ role, content })),
    });
    trial.push({
      prompt: prompt + prefill,
      // Constrains the server to the replies that the built-in model can write.
      grammar: `root ::= (${choices.join(') (')})`,
      temperature: 1,
      top_k: 0,
      top_p: 1,
      min_p: 0,
    });
  }
  return Array<object[]>(planned.arm.trials).fill(trial).flat();
}
