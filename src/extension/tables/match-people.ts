import { basename } from 'node:path';
import * as vscode from 'vscode';
import { normalizeName } from '../../input/suggest.ts';
import { BUILT_IN_REFERENCES } from '../../references/keys.ts';
import type { ColumnSummary } from '../../tables/describe-columns.ts';
import type { MatchOptions } from '../../workflows/match.ts';
import { InputError } from '../../input/problem.ts';
import { pickItem } from '../notify.ts';
import type { ExtensionServices } from '../services.ts';
import { resolveTargetRun, type Target } from '../targets.ts';
import { openTable, runWithDeclaredCodes } from './analyze-table.ts';
import { ColumnPicker } from './pick-columns.ts';

const TASK = 'Match Against People';
/** Columns that are offered, but not ticked. */
const ID_NAME = /^(seqn|psu|strat(um|a))$|(^|[\W_])(id|number)$/i;

export async function matchTable(services: ExtensionServices, uri?: vscode.Uri): Promise<void> {
  const { file } = await openTable(services, TASK, uri);
  await matchSource(services, file, file);
}

export async function matchRun(services: ExtensionServices, target: Target): Promise<void> {
  const { directory, file } = await resolveTargetRun(services, target);
  const arms = await services.analysis.runInNewWorker('Reading the run', (jobs) =>
    jobs.matchArms(directory),
  );
  const { label } = await pickItem(
    arms.map((name) => ({ label: name })),
    { title: TASK, placeHolder: 'Which arm?' },
  );
  await matchSource(services, directory, file, label);
}

async function matchSource(
  services: ExtensionServices,
  source: string,
  file: string,
  arm?: string,
): Promise<void> {
  const { id } = await pickItem(
    [
      ...Object.entries(BUILT_IN_REFERENCES).map(([label, description]) => ({
        label,
        description,
        id: label,
      })),
      { label: '$(file) A table of people…', description: undefined, id: undefined },
    ],
    { title: TASK, placeHolder: 'Which people should it look like?', ignoreFocusOut: true },
  );
  const people =
    id === undefined ? await openTable(services, 'Choose the Table of People') : undefined;
  const reference = id ?? people!.file;
  const weight = await people?.picker.pickWeight();
  const shared = await services.analysis.runInNewWorker(`Reading ${basename(source)}`, (jobs) =>
    jobs.matchColumns(source, reference, arm),
  );
  const candidates = shared.columns.filter(
    ({ name }) => normalizeName(name) !== normalizeName(weight ?? ''),
  );
  if (candidates.length === 0) {
    const message = `It shares no column name with ${basename(reference)}, which has ${shared.referenceNames.join(', ')}.`;
    throw new InputError(message, { file: source });
  }
  const picker = new ColumnPicker(TASK, source, candidates);
  const groupable = candidates.filter(({ name }) => shared.groupNames.includes(name));
  let columns: ColumnSummary[] = [];
  while (columns.length === 0)
    columns = await picker.pickMany(
      'Tick the columns to compare',
      candidates,
      candidates.filter(({ name }) => !ID_NAME.test(name)),
    );
  const by = groupable.length
    ? await picker.pickMany(
        'Tick any columns that define subgroups',
        groupable,
        groupable.filter(({ name }) => /^(sex|gender|age)$/i.test(name)),
      )
    : [];
  const reweight = by.length > 0 && (await pickReweighting());
  const options: MatchOptions = {
    columns: columns.map(({ name }) => name),
    by: by.map(({ name }) => name),
    weight,
    arm,
    reweight,
  };
  const report = await runWithDeclaredCodes(options, (declared) =>
    services.analysis.runInNewWorker(`Matching ${basename(source)}`, (jobs) =>
      jobs.match(source, { ...declared, reference }),
    ),
  );
  services.panels.show({ file, title: `Match: ${basename(file)}`, report });
}

async function pickReweighting(): Promise<boolean> {
  const items = [
    { label: 'As it is', description: 'who is in it and what they answer', reweight: false },
    {
      label: 'Reweighted',
      description: "to people's shares of the subgroups: the answers alone",
      reweight: true,
    },
  ];
  return (
    await pickItem(items, {
      title: TASK,
      placeHolder: 'How should the table be judged?',
      ignoreFocusOut: true,
    })
  ).reweight;
}
