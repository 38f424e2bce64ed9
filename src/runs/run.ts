import type { ArmAnswers } from './answers.ts';
import type { Manifest } from './records.ts';

/** A run directory, read. Every report is a pure function of this. */
export interface Run<Study = unknown, Design = unknown> {
  directory: string;
  manifest: Manifest<Study, Design>;
  /** One for each of the manifest's arms, in its order. */
  arms: ArmAnswers<Design>[];
  /**
   * US dollars that may be billed beyond the arms' `spent`: calls that were lost in flight under a
   * cost cap and, after `executePlan`, pending batches and calls made before their price was given.
   */
  unsettledCost?: number;
}
