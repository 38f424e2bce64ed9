import type { VNode } from 'preact';
import { OUTCOMES, type Outcome } from '../../../models/model.ts';
import { READER_FILTERS, type ReplyArm, type ReplyFilter } from '../../replies/source.ts';
import { capitalizeText } from '../../format.ts';

interface Props {
  arms: ReplyArm[];
  filter: ReplyFilter;
  onChange: (filter: ReplyFilter) => void;
}

type Option = [value: string, label: string];

export function Filters({ arms, filter, onChange }: Props): VNode {
  const selectArms = (ids?: string[]): ReplyArm[] =>
    arms.filter(({ id }) => ids?.includes(id) ?? true);
  const listItems = (ids?: string[]): string[] => [
    ...new Set(selectArms(ids).flatMap(({ items }) => items)),
  ];
  const armOptions = arms.map(({ id, label }): Option => [JSON.stringify([id]), label]);
  // A link in the report can choose several arms at once.
  if (filter.arms && filter.arms.length > 1) {
    const labels = selectArms(filter.arms).map(({ label }) => label);
    armOptions.unshift([JSON.stringify(filter.arms), labels.join(' + ')]);
  }
  const chooseArms = (value?: string): void => {
    const ids = value === undefined ? undefined : (JSON.parse(value) as string[]);
    onChange({ ...filter, arms: ids, item: listItems(ids).find((item) => item === filter.item) });
  };
  return (
    <div class="filters">
      <input
        type="text"
        aria-label="Search replies"
        placeholder="Search replies"
        autofocus
        value={filter.search ?? ''}
        onInput={({ currentTarget }) => onChange({ ...filter, search: currentTarget.value })}
      />
      <Choice
        name="Arm"
        value={filter.arms && JSON.stringify(filter.arms)}
        options={armOptions}
        onChange={chooseArms}
      />
      <Choice
        name="Item"
        value={filter.item}
        options={listItems(filter.arms).map((item) => [item, item])}
        onChange={(item) => onChange({ ...filter, item })}
      />
      <Choice
        name="Outcome"
        value={filter.outcome}
        options={OUTCOMES.map((outcome) => [outcome, capitalizeText(outcome)])}
        onChange={(outcome) => onChange({ ...filter, outcome: outcome as Outcome | undefined })}
      />
      {arms.some(({ isJudged }) => isJudged) && (
        <Choice
          name="Reader"
          value={filter.readBy}
          options={Object.entries(READER_FILTERS)}
          onChange={(readBy) => onChange({ ...filter, readBy: readBy as ReplyFilter['readBy'] })}
        />
      )}
    </div>
  );
}

interface ChoiceProps {
  name: string;
  value: string | undefined;
  options: Option[];
  onChange: (value: string | undefined) => void;
}

function Choice({ name, value = '', options, onChange }: ChoiceProps): VNode {
  return (
    <select
      aria-label={name}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}
    >
      <option value="">All {name.toLowerCase()}s</option>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
