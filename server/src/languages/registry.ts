/** Every language that Corral certifies. */
import { extname } from 'node:path';
import { javascript } from './javascript/index.ts';
import type { Language } from './language.ts';

export const languages: readonly Language[] = [
  javascript,
];

export function languageOf(path: string): Language | undefined {
  return languages.find((language) => language.extensions.includes(extname(path)));
}
