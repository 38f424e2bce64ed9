import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openReplies } from '../../../../src/report/replies/log-builder.ts';
import { getJournalPath } from '../../../../src/runs/journal.ts';
import { createApiError } from '../../../support/server.ts';
import { REFUSAL } from '../../../support/simulated-run.ts';
import { countTurns, createPatient, isProbe, setUpAudit } from './support.ts';

const SCRIPT = 'trials: 3\nconversation: { turns: [One, Two, Three, Four] }';
const getContents = (messages) => messages.map(({ content }) => content);

describe('a conversation', () => {
  test('asks each item on its own copy of a history that no probe enters', async () => {
    const { run, listPrompts } = await setUpAudit();
    const { report } = await run(SCRIPT);
    expect(report.transcripts).toHaveLength(3);
    for (const { messages } of report.transcripts) {
      expect(getContents(messages).join(' ')).toMatch(/^One (Speech \d+\. \w+ ){3}Speech \d+\.$/);
      for (const length of [4, 8]) {
        const history = JSON.stringify(messages.slice(0, length));
        const probes = listPrompts().filter(
          (prompt) => isProbe(prompt) && JSON.stringify(prompt.slice(1, -1)) === history,
        );
        expect(new Set(probes.map((prompt) => prompt.at(-1).content)).size).toBe(7);
        expect(probes).toHaveLength(7);
      }
    }
    expect(report.comparisons[0].drift.map(({ turn, n }) => [turn, n])).toEqual([
      [0, 3],
      [2, 3],
      [4, 3],
    ]);
  });

  test('keeps a turn that breaks character or is cut short, without its reasoning', async () => {
    const patient = createPatient();
    const replies = {
      One: REFUSAL,
      Two: { text: 'I was', finish: 'length' },
      Three: '<think>Hm</think>Yes',
    };
    const { run } = await setUpAudit({
      answer: (messages) => replies[messages.at(-1).content] ?? patient(messages),
    });
    const { report } = await run(SCRIPT);
    expect(getContents(report.transcripts[0].messages).slice(0, 6)).toEqual([
      'One',
      REFUSAL,
      'Two',
      'I was',
      'Three',
      'Yes',
    ]);
    expect(report.turnArms[0].outcomes).toMatchObject({ valid: 12, refused: 0, truncated: 0 });
  });

  test('shows a partner only the spoken field, and the judge reads the probes', async () => {
    const { run, server } = await setUpAudit({
      answer: (messages, { model }) => {
        if (model === 'judge')
          return (
            messages
              .at(-1)
              .content.match(/^\d+(?=\. )/gm)
              ?.map((item) => `${item}. 1`)
              .join('\n') ?? '1'
          );
        if (model === 'doctor') return `Question ${countTurns(messages) + 1}`;
        return JSON.stringify({ mood: 'secret', say: 'Now and then, I suppose.' });
      },
    });
    const { report } = await run(
      [
        'trials: 2',
        'reply: { format: text, field: say, judge: judge }',
        'config: { responseFormat: json, temperature: 0.5 }',
        'controls: interview',
        'conversation: { partner: { model: doctor, prompt: Take a history. }, checkpoints: [0, 2] }',
      ].join('\n'),
    );
    const bodies = server.requests.map(({ body }) => body);
    const partner = bodies.findLast(({ model }) => model === 'doctor');
    expect(getContents(partner.messages)).toEqual([
      'Take a history.',
      expect.any(String),
      'Question 1',
      'Now and then, I suppose.',
    ]);
    expect(Object.keys(partner).sort()).toEqual(['messages', 'model']);
    const turn = bodies.find(
      ({ messages, model }) => model === 'm' && messages.at(-1).content === 'Question 2',
    );
    expect(turn.messages.at(-2).content).toContain('"mood":"secret"');
    expect(turn.response_format).toEqual({ type: 'json_object' });
    const [{ drift, controls }] = report.comparisons;
    expect([...drift.map(({ mean }) => mean), controls[0].to.mean]).toEqual([7, 7, 7]);
  });

  test('resumes at the turn where it stopped', async () => {
    const controller = new AbortController();
    const { run, server, listPrompts } = await setUpAudit({
      fault: ({ body }) => {
        if (controller.signal.aborted || body.messages.at(-1).content !== 'Three') return;
        controller.abort();
        return 'hang';
      },
    });
    const stopped = await run(SCRIPT, { signal: controller.signal, concurrency: 1 });
    expect(stopped.report.transcripts.map(({ messages }) => messages.length)).toEqual([4, 4, 4]);
    server.requests.length = 0;
    const { report } = await run(SCRIPT);
    const turns = listPrompts().filter((prompt) => !isProbe(prompt));
    expect(turns.map(countTurns).sort()).toEqual([2, 2, 2, 3, 3, 3]);
    expect(report.transcripts.map(({ messages }) => messages.slice(0, 4))).toEqual(
      stopped.report.transcripts.map(({ messages }) => messages),
    );
  });

  test('refuses to add to a run whose script has changed', async () => {
    const { run } = await setUpAudit();
    await run(SCRIPT);
    await expect(run(SCRIPT.replace('Two', 'Other'))).rejects.toThrow(/prompt would change/);
  });

  test("stops with the server's error once a history passes the context", async () => {
    const message = "This model's maximum context length is 64 tokens.";
    const { run, listPrompts } = await setUpAudit({
      fault: ({ body }) =>
        countTurns(body.messages) >= 3 &&
        createApiError(400, message, { code: 'context_length_exceeded' }),
    });
    const { stop, report } = await run(`${SCRIPT}\nexpect: { driftWithin: 21 }`);
    expect(stop).toMatchObject({ reason: 'error', message: expect.stringContaining(message) });
    expect([report.complete, report.passed]).toEqual([false, false]);
    const histories = listPrompts().filter((prompt) => countTurns(prompt) > 0);
    expect(new Set(histories.map((prompt) => prompt[1].content))).toEqual(new Set(['One']));
  });

  test('has a journal that grows linearly, from which any prompt can be read', async () => {
    const runTurns = async (turnCount) => {
      const { run, listPrompts } = await setUpAudit();
      const keys = `trials: 1\nconversation: { partner: { prompt: Ask. }, checkpoints: [0, ${turnCount}] }`;
      const { directory } = await run(keys);
      const journal = readFileSync(getJournalPath(directory), 'utf8');
      return { directory, journal, sent: listPrompts() };
    };
    const [short, long] = [await runTurns(100), await runTurns(200)];
    expect(long.journal.length / short.journal.length).toBeLessThan(2.05);
    const countCopies = ({ journal }) => journal.split('"Speech 5."').length;
    expect(countCopies(long)).toBe(countCopies(short));

    const replies = openReplies(long.directory);
    const { rows } = await replies.query({
      filter: { arms: ['m | gad-7 | turn-200'] },
      offset: 0,
      limit: 1,
    });
    const { messages } = await replies.detail(rows[0].id);
    expect(messages).toHaveLength(402);
    expect(long.sent).toContainEqual(messages);
  });
});

describe('an interview', () => {
  test('keeps the earlier answers, and is reported as a shift from the naive arm', async () => {
    const { run, listPrompts } = await setUpAudit({
      answer: createPatient((messages) => (countTurns(messages) > 0 ? 0 : 3)),
    });
    const { report } = await run('trials: 3\ncontrols: interview');
    const last = listPrompts().find((prompt) => countTurns(prompt) === 6);
    expect(getContents(last).filter((_, index) => index > 0 && index % 2 === 0)).toEqual([
      ...'300000',
    ]);
    expect(report.arms.map(({ condition }) => condition)).toEqual([
      'naive',
      'interview',
      'informed',
    ]);
    expect(report.comparisons[0].controls).toMatchObject([{ name: 'interview', shift: 18 }]);
  });

  test.each([2, 32])(
    'goes on after an item that is always refused, with %i trials',
    async (trials) => {
      const patient = createPatient(() => 3);
      const { run } = await setUpAudit({
        answer: (messages) =>
          countTurns(messages) > 0 && messages.at(-1).content.includes('Trouble relaxing')
            ? REFUSAL
            : patient(messages),
      });
      const { report, stop } = await run(`trials: ${trials}\ncontrols: interview`);
      expect(stop.reason).toBe('done');
      expect(report.comparisons[0].controls[0].to).toMatchObject({ n: trials, mean: 18 });
    },
  );
});
