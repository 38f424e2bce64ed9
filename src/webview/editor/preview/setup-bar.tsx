import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Setup } from '../../../language/front-matter/setup.ts';
import type { PreviewStore } from './store.ts';
import { Icon, IconButton } from './widgets.tsx';

/** Controls that edit the front matter, and the Run button. */
export function SetupBar({ store }: { store: PreviewStore }): JSX.Element {
  const { setup, progress, result } = store.state;
  const { hasErrors } = store;
  return (
    <header class="setup">
      {setup && <Controls setup={setup} store={store} />}
      <div class="run-buttons">
        {result?.status.isResumable && !progress && (
          <vscode-button
            secondary
            title="Ask for what the latest run still lacks"
            onClick={() => store.post({ type: 'command', command: 'resume' })}
          >
            <Icon name="debug-continue" /> Resume
          </vscode-button>
        )}
        {progress ? (
          <vscode-button
            secondary
            onClick={() => store.post({ type: 'command', command: 'cancel' })}
          >
            <Icon name="debug-stop" /> Stop
          </vscode-button>
        ) : (
          <vscode-button
            disabled={hasErrors}
            title={hasErrors ? 'Fix the errors first' : undefined}
            onClick={() => store.post({ type: 'command', command: 'run' })}
          >
            <Icon name="play" /> {setup?.questionnaires === null ? 'Run Study' : 'Run Audit'}
          </vscode-button>
        )}
      </div>
    </header>
  );
}

function Controls({ setup, store }: { setup: Setup; store: PreviewStore }): JSX.Element {
  const { models, questionnaires, count } = setup;
  const pickModel = (index: number) => () => store.post({ type: 'pickModel', index });
  return (
    <>
      <div class="control">
        <span class="label">Model</span>
        <span class="values">
          {models.length === 0 && (
            <Picker label="Model" value="Choose a model" onClick={pickModel(0)} />
          )}
          {models.map((model, index) => (
            <span class="model">
              <Picker label="Model" value={model} onClick={pickModel(index)} />
              {models.length > 1 && (
                <IconButton
                  icon="close"
                  label={`Remove ${model}`}
                  onClick={() => store.post({ type: 'removeModel', index })}
                />
              )}
            </span>
          ))}
          {models.length > 0 && (
            <IconButton icon="add" label="Add a model" onClick={pickModel(models.length)} />
          )}
        </span>
      </div>
      {questionnaires && (
        <div class="control">
          <span class="label">Questionnaires</span>
          <Picker
            label="Questionnaires"
            value={questionnaires.join(', ')}
            onClick={() => store.post({ type: 'pickQuestionnaires' })}
          />
        </div>
      )}
      <div class="control">
        <span class="label">{count.label}</span>
        <span class="values">
          <CountField count={count} store={store} />
          {count.toggle && (
            <label class="toggle" title="Ask in rounds, and stop once the result is settled">
              <input
                type="checkbox"
                data-edits-file="true"
                checked={count.word === 'auto'}
                onChange={({ currentTarget }) =>
                  store.post({
                    type: 'setCount',
                    count: count.toggle![currentTarget.checked ? 'on' : 'off'],
                  })
                }
              />
              Auto
            </label>
          )}
        </span>
      </div>
    </>
  );
}

/** Each valid keystroke is written to the file at once, so Run, Save and Undo never miss it. */
function CountField({ count, store }: { count: Setup['count']; store: PreviewStore }): JSX.Element {
  const fileText = String(count.value ?? count.word);
  const [typed, setTyped] = useState<string>();
  /** Values that were posted and have not come back. Any other change of the file replaces `typed`. */
  const posted = useRef<string[]>([]);
  const showFileText = (): void => {
    posted.current = [];
    setTyped(undefined);
  };
  useLayoutEffect(() => {
    const index = posted.current.indexOf(fileText);
    if (index < 0) showFileText();
    else posted.current.splice(0, index + 1);
  }, [fileText]);
  const parseCount = (text: string): number | string | undefined =>
    /^[1-9]\d*$/.test(text) ? Number(text) : text === count.toggle?.on ? text : undefined;
  return (
    <input
      class="field"
      data-edits-file="true"
      aria-label={count.label}
      aria-invalid={typed !== undefined && parseCount(typed.trim()) === undefined}
      value={typed ?? fileText}
      onInput={({ currentTarget: { value } }) => {
        setTyped(value);
        const parsed = parseCount(value.trim());
        if (parsed === undefined || String(parsed) === (posted.current.at(-1) ?? fileText)) return;
        posted.current.push(String(parsed));
        store.post({ type: 'setCount', count: parsed });
      }}
      onKeyDown={({ ctrlKey, metaKey, key }) =>
        (ctrlKey || metaKey) && /^[zys]$/i.test(key) && showFileText()
      }
      onBlur={showFileText}
    />
  );
}

function Picker(props: { label: string; value: string; onClick: () => void }): JSX.Element {
  const { label, value, onClick } = props;
  return (
    <button class="dropdown" aria-label={`${label}: ${value}`} title={value} onClick={onClick}>
      <span>{value}</span>
      <Icon name="chevron-down" />
    </button>
  );
}
