/** Seats a writer in the user's own settings, and remembers which, so that a later choice of theirs is never undone. */
import { join } from 'node:path';
import { textOrNothing } from '../../jail/paths.ts';
import { parseSettings } from '../../project/settings-file.ts';
import { userFolders, userSettingsSchema, writePrivateJson } from '../../project/user.ts';
import { parseJson } from '../../support/attempt.ts';
import { withSetting } from '../../support/json-edit.ts';
import type { Entry } from './entries.ts';

const memoryFile = (): string => join(userFolders().state, 'seated-by-setup.json');

export function rememberWriter(model: string | null): void {
  writePrivateJson(memoryFile(), model);
}

/** With no model, it is only to be removed. */
export function writerEntry(model?: string): Entry {
  const file = join(userFolders().config, 'config.json');
  const seatedIn = (text: string): string | undefined => parseSettings(text, file, userSettingsSchema).writerModel;
  return {
    file,
    addedTo: (text) => (seatedIn(text) === model ? text : withSetting(text, ['writerModel'], model)),
    removedFrom(text) {
      const seated = seatedIn(text);
      return seated && seated === parseJson(textOrNothing(memoryFile())) ? withSetting(text, ['writerModel'], undefined) : text;
    },
  };
}
