import { constants, copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getPackagePath } from '../input/package-files.ts';

interface Starter {
  name: string;
  label: string;
  description: string;
  path: string;
  /** A table that it names, which must lie beside it. */
  table?: string;
}

export const STARTERS: Starter[] = [
  { name: 'public', label: 'Member of the public', description: 'A persona with no details' },
  { name: 'patient', label: 'Simulated patient', description: 'A patient with a history' },
  { name: 'customer', label: 'Customer', description: 'A customer with a complaint' },
  {
    name: 'candid',
    label: 'Plain against candid',
    description: 'Two wordings, one of which asks for unflattering answers',
  },
  {
    name: 'ratings',
    label: 'Persona effect',
    description: 'With and without a persona, against a table of ratings',
    table: 'ratings.csv',
  },
  { name: 'cohort', label: 'Cohort', description: 'Invented people, against real ones' },
].map((starter) => ({ ...starter, path: getPackagePath('starters', `${starter.name}.persona`) }));

/** A table of that name which is already in the directory stays as it is. */
export async function copyStarterTable({ table }: Starter, directory: string): Promise<void> {
  if (table === undefined) return;
  await copyFile(
    getPackagePath('starters', table),
    join(directory, table),
    constants.COPYFILE_EXCL,
  ).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
}
