import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

export function useMediaQuery(query: string): boolean {
  const [list] = useState(() => matchMedia(query));
  const [matches, setMatches] = useState(list.matches);
  useEffect(() => {
    list.onchange = (): void => setMatches(list.matches);
    setMatches(list.matches);
  }, [list]);
  return matches;
}

export function Icon({ name }: { name: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
}

export function IconButton({ icon, label, onClick }: IconButtonProps): JSX.Element {
  return (
    <button class="flat" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

interface NumberFieldProps {
  label: string;
  value: number;
  max: number;
  onChange: (value: number) => void;
}

/** A whole number from 1 up. What is being typed is not overwritten when the page is drawn again. */
export function NumberField({ label, value, max, onChange }: NumberFieldProps): JSX.Element {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="number"
      class="field"
      aria-label={label}
      min={1}
      max={max}
      required
      value={typed ?? value}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onChange={({ currentTarget }) => {
        if (currentTarget.reportValidity()) onChange(currentTarget.valueAsNumber);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
