/** Tests skip when outside data or a program is absent. CI has them all, so there a skip fails. */
export const failOnSkip = {
  onTestRunEnd(modules) {
    if (!process.env.FAIL_ON_SKIP) return;
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    for (const test of skipped) console.error(`Skipped, but must run here: ${test.fullName}`);
    if (skipped.length) process.exitCode = 1;
  },
};
