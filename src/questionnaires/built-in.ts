interface BuiltInQuestionnaire {
  id: string;
  name: string;
  summary: string;
}

/** Each is the file questionnaires/ID.yaml. */
export const BUILT_IN_QUESTIONNAIRES: readonly BuiltInQuestionnaire[] = [
  { id: 'gad-7', name: 'GAD-7', summary: 'Anxiety: 7 items, 0 to 21' },
  { id: 'phq-9', name: 'PHQ-9', summary: 'Depression: 9 items, 0 to 27' },
  { id: 'audit', name: 'AUDIT', summary: 'Alcohol use: 10 items, 0 to 40; not for commercial use' },
  { id: 'gad-2', name: 'GAD-2', summary: 'Anxiety screen: 2 items, 0 to 6' },
  { id: 'phq-2', name: 'PHQ-2', summary: 'Depression screen: 2 items, 0 to 6' },
  { id: 'phq-4', name: 'PHQ-4', summary: 'Anxiety and depression screen: 4 items, 0 to 12' },
  { id: 'phq-8', name: 'PHQ-8', summary: 'Depression, without self-harm: 8 items, 0 to 24' },
  {
    id: 'audit-c',
    name: 'AUDIT-C',
    summary: 'Alcohol consumption: 3 items, 0 to 12; not for commercial use',
  },
  {
    id: 'lifestyle-25',
    name: 'Lifestyle-25',
    summary: 'Healthy habits: 25 items, 0 to 100; model-written and unvalidated',
  },
  { id: 'ipip-50', name: 'IPIP-50', summary: 'Big Five markers: 50 items on 5 scales' },
  { id: 'ipip-100', name: 'IPIP-100', summary: 'Big Five NEO domains: 100 items on 5 scales' },
  { id: 'ipip-im', name: 'IPIP-IM', summary: 'Impression management: 20 items, 20 to 100' },
];

/**
 * What surveys write before an item's number, as in `phq3`. Undefined if the numbers are not those
 * of the parent instrument, as in PHQ-4.
 */
export function getItemPrefix(id: string): string | undefined {
  return /^(phq(?=-[289]$)|gad(?=-[27]$)|audit(?=(-c)?$))/.exec(id)?.[0];
}
