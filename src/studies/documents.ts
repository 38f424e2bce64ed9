/** Each kind of report's document. It is apart from the registry because webviews load it. */
import type { AnyReport, ReportDocument } from '../report/document.ts';
import { leadWithFailedGate } from '../report/gate-verdict.ts';
import { createAblationDocument } from './ablate/document/document.ts';
import { createCompareDocument } from './audit/document/compare.ts';
import { createAuditDocument } from './audit/document/document.ts';
import { createCorrectDocument } from './correct/document.ts';
import { createEffectDocument } from './effect/document/document.ts';
import { createGenerateDocument } from './generate/document.ts';
import { createImprovementDocument } from './improve/document/document.ts';
import { createMatchDocument } from './match/document/document.ts';
import { createScoreDocument } from './score/document.ts';
import { createVarianceDocument } from './variance/document.ts';

type DocumentFactory<Report extends AnyReport = never> = (report: Report) => ReportDocument;

const factories: Record<string, DocumentFactory> = {
  ablate: createAblationDocument,
  audit: createAuditDocument,
  compare: createCompareDocument,
  effect: createEffectDocument,
  generate: createGenerateDocument,
  improve: createImprovementDocument,
  variance: createVarianceDocument,
  correct: createCorrectDocument,
  match: createMatchDocument,
  score: createScoreDocument,
};

/** Their own verdicts say how the gate went. */
const KINDS_WITH_GATE_VERDICT = ['audit', 'improve'];

export function registerReportDocument(kind: string, factory: DocumentFactory): void {
  factories[kind] = factory;
}

export function createReportDocument(report: AnyReport): ReportDocument {
  const document = factories[report.kind]!(report as never);
  return KINDS_WITH_GATE_VERDICT.includes(report.kind) ? document : leadWithFailedGate(document);
}
