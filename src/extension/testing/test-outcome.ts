/** Maps a run's state to a test's. It does not import `vscode`. */
import type { RunSnapshot } from '../../webview/file-status.ts';

export interface TestOutcome {
  state: 'passed' | 'failed' | 'errored' | 'skipped';
  messages: string[];
}

export function getTestId(questionnaire: string, expectation: string): string {
  return `${questionnaire} ${expectation}`;
}

/** Only a finished run of the file as it is now, on the file's own models, can pass. */
export function getTestOutcome(run: RunSnapshot | null, testId: string): TestOutcome {
  if (!run) return { state: 'skipped', messages: ['This file has no result.'] };
  const { status, facts, report, substituteModels } = run;
  if (status.state !== 'current' || substituteModels.length > 0) {
    const isError =
      status.state === 'stopped' && !status.isStale && facts.stop?.reason !== 'cancelled';
    return { state: isError ? 'errored' : 'skipped', messages: [status.notice!] };
  }
  const outcomes = (report.expectations ?? []).filter(
    ({ questionnaire, name }) => getTestId(questionnaire, name) === testId,
  );
  const failures = outcomes.filter((outcome) => outcome.status !== 'pass');
  const [state, listed] = failures[0]
    ? (['failed', failures] as const)
    : (['passed', outcomes] as const);
  return {
    state: outcomes.length > 0 ? state : 'skipped',
    messages: listed.map(({ label, message }) => `${label}. ${message}`),
  };
}
