import { createRecordSchema, describeFieldType } from '../../models/records.ts';
import { analyzeTemplateWithPartials } from '../../persona/load-template.ts';
import { renderTemplate } from '../../persona/render.ts';
import type { Plan, PlannedArm } from '../../runs/plan.ts';
import { joinParts, planForEachModel } from '../common/study.ts';
import { createPersonaScope, listWordings } from '../common/variants.ts';
import type { GenerateDesign, GenerateStudy } from './study.ts';

export const RECORDS_VARIABLES = {
  perCall: 'How many records the reply must have.',
  fields: 'The fields of a record, for {{#each fields}}.',
};
export const FIELD_VARIABLES = {
  key: "The field's name.",
  rule: "The field's valid values in words, and its description.",
};

/** One arm for each model and variant. A trial is one call's records. */
export function planCohorts(study: GenerateStudy): Plan<GenerateDesign> {
  const { template, fields, perCall, count } = study;
  const { partials, variables } = analyzeTemplateWithPartials(template);
  const hasBlock =
    partials.some(({ name }) => name === 'records') ||
    variables.some(({ name }) => name === 'fields');
  const records = { fields, perCall };
  const blockVariables = {
    perCall,
    fields: fields.map((field) => ({
      key: field.name,
      rule: describeFieldType(field) + (field.description ? ` (${field.description})` : ''),
    })),
  };
  const arms = listWordings(study).map((variant): PlannedArm<GenerateDesign> => ({
    arm: {
      id: joinParts(' | ', 'cohort', variant?.name),
      label: variant?.name ?? 'Cohort',
      model: '',
      settings: { responseFormat: { ...createRecordSchema(records) }, ...study.settings },
      trials: Math.ceil(count / perCall),
      parts: 1,
      style: 'text',
      questions: [],
      records,
      probabilities: false,
      design: { variant: variant?.name ?? null },
    },
    variesByTrial: false,
    prompt: () => ({
      messages: renderTemplate(template, {
        variables: {
          ...createPersonaScope(study.variables, variant?.variables),
          ...blockVariables,
        },
        variant: variant?.name,
        followWith: hasBlock ? undefined : 'records',
      }),
      asks: [],
    }),
  }));
  return planForEachModel(study, () => arms);
}
