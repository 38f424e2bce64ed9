import type { JSX } from 'preact';
import type { Preview, Stepper } from '../../../language/preview/preview.ts';
import { formatCount } from '../../../report/format.ts';
import type { PreviewStore } from './store.ts';
import { Icon, IconButton, NumberField } from './widgets.tsx';

/** Chooses which of the plan's prompts are shown. It changes nothing in the file. */
export function Navigation(props: { preview: Preview; store: PreviewStore }): JSX.Element {
  const { preview, store } = props;
  return (
    <nav class="navigation" aria-label="Prompts shown">
      {preview.choices.map(({ name, options, value }) => (
        <label class="control" key={name}>
          <span class="label">{name}</span>
          <span class="select">
            <select
              class="dropdown"
              aria-label={`${name} shown`}
              title={`${name} shown`}
              value={value}
              onChange={({ currentTarget }) =>
                store.select({ chosen: { [name]: currentTarget.value } })
              }
            >
              {options.map((option) => (
                <option value={option}>{option}</option>
              ))}
            </select>
            <Icon name="chevron-down" />
          </span>
        </label>
      ))}
      {preview.steppers.map((stepper) => (
        <Steps key={stepper.key} stepper={stepper} store={store} />
      ))}
    </nav>
  );
}

function Steps({ stepper, store }: { stepper: Stepper; store: PreviewStore }): JSX.Element {
  const { key, name, index, count } = stepper;
  const show = (targetIndex: number): void =>
    store.select({ [key]: (targetIndex + count) % count });
  const noun = name.toLowerCase();
  return (
    <div class="control steps" role="group" aria-label={name}>
      <IconButton icon="chevron-left" label={`Previous ${noun}`} onClick={() => show(index - 1)} />
      <span class="label">{name}</span>
      <NumberField
        label={`${name} shown`}
        value={index + 1}
        max={count}
        onChange={(typed) => show(typed - 1)}
      />
      <span class="label">of {formatCount(count)}</span>
      <IconButton icon="chevron-right" label={`Next ${noun}`} onClick={() => show(index + 1)} />
    </div>
  );
}
