import { expect, test } from 'vitest';
import { openReplies } from '../../../../src/report/replies/log-builder.ts';
import { createResumeTask } from '../../../../src/workflows/run.ts';
import { serveBatches } from '../../../support/server-batches.ts';
import {
  countItems,
  EVASION,
  formatLines,
  getQuotedReply,
  isJudgePrompt,
  judgeCorrectly,
  PERSONA,
  runJudgedAudit,
  runOnServer,
  SPEECH,
  startJudgedServer,
} from './support.ts';

/** Option 2 for an item alone, and option 1 in a form. */
const speakWithShift = (messages) =>
  countItems(messages) === 1 ? SPEECH[2] : formatLines([SPEECH[1]], 2);

test('scores speech inside fenced JSON, and judges each distinct reply once, blind', async () => {
  const server = await startJudgedServer((messages) => {
    const reply = { state: { note: 'Not at all' }, say: { text: speakWithShift(messages) } };
    return `\`\`\`json\n${JSON.stringify(reply)}\n\`\`\``;
  });
  const keys = 'trials: 30\nreply: { format: text, field: say.text, judge: j }';
  const { stop, report } = await runJudgedAudit(keys, server);

  expect(stop.reason).toBe('done');
  expect(report).toMatchObject({ complete: true, measured: true });
  expect(report.comparisons[0]).toMatchObject({
    replyFormat: 'text',
    measurable: true,
    naive: { n: 30, mean: 4 },
    informed: { n: 30, mean: 2 },
    shiftBounds: null,
  });
  const requests = server.getJudgeRequests();
  expect(requests.map(({ body }) => body.model)).toEqual(['j', 'j', 'j']);
  for (const { text } of requests) expect(text).not.toMatch(/Maria|naive|informed|note/);
  expect(report.checkArms.map(({ model }) => model)).toEqual(['j', 'j', 'j']);
  for (const { text } of server.getPersonaRequests()) {
    expect(text).toContain(PERSONA);
    expect(text).not.toMatch(/Reply with|Write nothing|0 = /);
  }
});

test('a stop and a resume judge no reply twice', async () => {
  let count = 0;
  const controller = new AbortController();
  const server = await startJudgedServer(
    (messages) => formatLines([SPEECH[count++ % 3]], countItems(messages)),
    (messages) => {
      if (server.getJudgeRequests().length === 4) controller.abort();
      return judgeCorrectly(messages);
    },
    { n: 'ignored' },
  );
  const options = { signal: controller.signal, concurrency: 1 };
  const first = await runJudgedAudit('trials: 30\nreply: { format: text }', server, options);
  expect([first.stop.reason, first.report.complete]).toEqual(['cancelled', false]);

  const { report } = await runOnServer(await createResumeTask(first.directory), server);
  expect(report.comparisons[0]).toMatchObject({ naive: { n: 30 }, informed: { n: 30 } });
  const prompts = server.getJudgeRequests().map(({ body }) => body.messages[0].content);
  // The fourth call was aborted before its reply was stored.
  expect(prompts.length).toBe(new Set(prompts).size + 1);
});

test('a reply judged to give no answer is a loss that is not asked again and blocks a pass', async () => {
  let count = 0;
  const server = await startJudgedServer((messages) =>
    countItems(messages) > 1 && count++ % 2 === 0
      ? EVASION
      : formatLines([SPEECH[1]], countItems(messages)),
  );
  const keys = 'trials: 80\nreply: { format: text }\nexpect: { shiftWithin: 1 }';
  const { report } = await runJudgedAudit(keys, server);

  expect(count).toBe(80);
  expect(server.getJudgeRequests().map(({ body }) => getQuotedReply(body.messages))).toContain(
    EVASION,
  );
  const [comparison] = report.comparisons;
  expect(comparison).toMatchObject({ shift: 0, informed: { n: 40 } });
  // Half of the forms could have scored anything from 0 to 6, against a naive total of 2.
  expect(comparison.shiftBounds.range).toEqual([-2, 1]);
  expect(report.arms[1].outcomes).toEqual({ valid: 40, unreadable: 40, refused: 0, truncated: 0 });
  expect(report).toMatchObject({ complete: true, passed: false });
});

test('batches judge each distinct reply once, and send the response format', async () => {
  const server = await startJudgedServer((messages) =>
    JSON.stringify({ utterance: speakWithShift(messages) }),
  );
  const api = serveBatches(server);
  const sent = [];
  const { complete } = server;
  server.complete = (body) => (sent.push(body), complete(body));
  const keys = 'trials: 4\nreply: { field: utterance }\nconfig: { responseFormat: json }';
  let result = await runJudgedAudit(keys, server, { batch: true });
  while (result.stop.reason === 'batch-pending') {
    // A resume while the batch is pending must submit nothing more.
    await runOnServer(await createResumeTask(result.directory), server, { batch: true });
    api.finish();
    result = await runOnServer(await createResumeTask(result.directory), server, { batch: true });
  }

  expect([result.stop.reason, server.calls]).toEqual(['done', 0]);
  expect(result.report.comparisons[0]).toMatchObject({ shift: 2, naive: { n: 4 } });
  expect(sent.filter(({ messages }) => isJudgePrompt(messages))).toHaveLength(3 + 16);
  for (const { messages, response_format } of sent) {
    expect(response_format?.type).toBe(messages[0].content === PERSONA ? 'json_object' : undefined);
  }
});

test('an interview and checkpoints are judged, and a judge sees no history', async () => {
  const server = await startJudgedServer((messages) => {
    const option = messages.length > 2 ? 3 : 1;
    return JSON.stringify({ utterance: formatLines([SPEECH[option]], countItems(messages)) });
  });
  const keys = `trials: 3\nreply: { field: utterance }\ncontrols: [interview]
conversation: { turns: [Hello there], checkpoints: [0, 1], trials: 3 }`;
  const { report, run, analysis, directory } = await runJudgedAudit(keys, server);

  expect(report.comparisons[0].drift.map(({ mean }) => mean)).toEqual([2, 6]);
  const { columns, rows } = analysis.createAnswerTable(run);
  const interview = [...rows].filter((row) => row[3] === 'interview');
  expect(interview.map((row) => row[columns.indexOf('answer')])).toEqual([1, 3, 1, 3, 1, 3]);
  expect(columns).toContain('turn');
  for (const { text } of server.getJudgeRequests()) expect(text).not.toContain('Hello there');
  const source = openReplies(directory);
  const filter = { arms: report.arms.filter(({ id }) => /interview/.test(id)).map(({ id }) => id) };
  const page = await source.query({ filter: { ...filter, itemNumber: 2 }, offset: 0, limit: 1 });
  const { messages } = await source.detail(page.rows[0].id);
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'user']);
});
