import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { InputError } from '../../input/problem.ts';
import { estimatePlan, type EstimateOptions } from '../../runs/estimate.ts';
import type { StudyReport } from '../../studies/common/kind.ts';
import type { Study } from '../../studies/common/study.ts';
import { planStudy } from '../../studies/registry.ts';
import { createPlanning, listPlanningSentences } from '../../workflows/planning.ts';
import { formatEstimateLine } from '../../workflows/wording.ts';
import { createChannel } from '../threads/channel.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 2 });
/** The preview estimates after each edit. */
const MAX_RENDERED_PROMPTS = 2000;

/** An estimate renders hundreds of prompts. On the language thread, it would hold up a keystroke. */
const functions = {
  async estimate(study: Study, options: EstimateOptions): Promise<string | null> {
    try {
      const estimate = await estimatePlan(planStudy(study), {
        ...options,
        maxRenderedPrompts: MAX_RENDERED_PROMPTS,
      });
      const { inputTokens: sent, outputTokens: received } = estimate;
      const tokens = [sent.low + received.low, sent.high + received.high].map((end) =>
        compact.format(end),
      );
      return `A run: ${formatEstimateLine(estimate)} · ${tokens.join(' to ')} tokens`;
    } catch (error) {
      // The preview reports a prompt that cannot be rendered.
      if (error instanceof InputError) return null;
      throw error;
    }
  },

  async describePlanning(study: Study, lastReport?: StudyReport): Promise<string[]> {
    return listPlanningSentences(await createPlanning(study, lastReport));
  },
};

export type EstimateFunctions = typeof functions;

createBirpc(functions, createChannel(parentPort!));
