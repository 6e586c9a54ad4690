/** Makes `testing/quick` repeatable and countable. It has no setting for either, so the jail shows an edited copy. */
import { join } from 'node:path';
import { editedCopies } from '../../jail/toolchain.ts';

export function steadyProperties(goroot: string): Map<string, string> {
  return editedCopies([join(goroot, 'src', 'testing', 'quick', 'quick.go')], (text) =>
    text
      .replace('time.Now().UnixNano()', 'time.Unix(1, 0).UnixNano()')
      .replaceAll('maxCount := config.getMaxCount()', '$&; println("=== EXAMPLES", maxCount)'),
  );
}
