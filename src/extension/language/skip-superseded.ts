/**
 * Wraps work that reads its input when it starts. A call starts it at once or, if it is running,
 * once more afterwards, however many calls came meanwhile. So nothing waits for a timer, and rapid
 * keystrokes queue at most one call.
 */
export function skipSupersededCalls(
  work: () => Promise<void>,
  onError: (error: unknown) => unknown,
): () => void {
  let running = false;
  let isPending = false;
  async function drain(): Promise<void> {
    running = true;
    while (isPending) {
      isPending = false;
      await work().catch((error: unknown) => void onError(error));
    }
    running = false;
  }
  return () => {
    isPending = true;
    if (!running) void drain();
  };
}
