/** What `--json` prints for an ablation, so its names must keep working. An undefined value is null. */
import type { Methods } from '../../../report/document.ts';
import type { Comprehension } from '../../audit/analysis/figures.ts';
import type { ArmProgress, Provenance } from '../../common/provenance.ts';
import type { Note } from '../../common/run-notes.ts';
import type { Target } from '../plan/edited-arms.ts';
import type { Segment } from '../prompt/segments.ts';
import type { ComparisonKey } from '../study.ts';
import type { AblationFigures } from './analyze.ts';

/** `model`, `questionnaire`, `variant` and `scale` name the comparison that was searched. */
export interface AblationReport extends AblationFigures, ComparisonKey {
  kind: 'ablate';
  /** No slot is left to ask, and no round to decide. */
  complete: boolean;
  /** False if the model failed the comprehension check or gave too few answers. The exit status is then 1. */
  measured: boolean;
  provisional: boolean;
  verdict: AblationVerdict;
  notes: Note<string>[];
  target: Target;
  label: string;
  /** Whether the model passed the comprehension check. Null until it has taken it. */
  measurable: boolean | null;
  comprehension: Comprehension | null;
  /** The text that states the reply format, which every prompt kept. */
  fixed: Segment[];
  /** The slots that were asked, the comprehension check's included. */
  answerCount: number;
  arms: ArmProgress[];
  provenance: Provenance;
  methods: Methods | null;
}

export interface AblationVerdict {
  /** `no-cause-found` is no proof of none: its text says how large an effect could have been missed. */
  kind: 'causes-found' | 'no-cause-found' | 'not-measurable' | 'no-data';
  text: string;
}
