/** Every language that Corral certifies. */
import { extname } from 'node:path';
import { c } from './c/index.ts';
import { go } from './go/index.ts';
import { javascript } from './javascript/index.ts';
import type { Language } from './language.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';

export const languages: readonly Language[] = [javascript, python, go, ruby, c];

export function languageOf(path: string): Language | undefined {
  return languages.find((language) => language.extensions.includes(extname(path)));
}
