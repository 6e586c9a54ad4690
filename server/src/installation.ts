/** Where Corral's own files are. This module and the bundles both sit two folders below the package. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const packageFolder = fileURLToPath(new URL('../..', import.meta.url));
export const grammarsFolder = join(packageFolder, 'dist', 'grammars');
export const runnersFolder = join(packageFolder, 'dist', 'runners');
export const { version } = JSON.parse(readFileSync(join(packageFolder, 'package.json'), 'utf8')) as { version: string };
