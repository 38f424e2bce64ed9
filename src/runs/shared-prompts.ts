/** Arms with `sharesPrompts` send each distinct prompt once. Their other slots with it are skipped. */
import { hashPrompt } from './journal.ts';
import type { PendingBatch } from './pending-batches.ts';
import type { Arm, PlannedArm } from './plan.ts';
import { getSlotKey } from './slots.ts';

/** Equal for the arms that share their replies. */
export function getSharingKey({ model, settings, style }: Arm): string {
  return JSON.stringify([model, settings, style]);
}

/** The slot that sends each shared prompt. The first to ask keeps it, across resumes too. */
export class PromptOwners {
  private readonly owners = new Map<string, string>();

  /** Returns whether the slot owns the prompt with the id `prompt`. */
  claim(arm: Arm, prompt: string, trial: number, part: number): boolean {
    const key = `${getSharingKey(arm)} ${prompt}`;
    const slot = getSlotKey({ arm: arm.id, trial, part });
    if (!this.owners.has(key)) this.owners.set(key, slot);
    return this.owners.get(key) === slot;
  }

  /** `arms`, each changed to skip the slots whose prompt another slot owns. */
  skipRepeats<Design>(arms: PlannedArm<Design>[], pending: PendingBatch[]): PlannedArm<Design>[] {
    const callsByArm = Map.groupBy(
      pending.flatMap(({ calls }) => calls),
      ({ arm }) => arm,
    );
    return arms.map((planned) => {
      const { arm, dependency } = planned;
      if (!arm.sharesPrompts || !dependency) return planned;
      for (const { prompt, trials, part } of callsByArm.get(arm.id) ?? []) {
        this.claim(arm, prompt, trials[0]!, part);
      }
      const renderPrompt: typeof dependency.renderPrompt = (trial, part, inputs) => {
        const prompt = dependency.renderPrompt(trial, part, inputs);
        const isOwner = prompt && this.claim(arm, hashPrompt(prompt.messages), trial, part);
        return isOwner ? prompt : undefined;
      };
      return { ...planned, dependency: { ...dependency, renderPrompt } };
    });
  }
}
