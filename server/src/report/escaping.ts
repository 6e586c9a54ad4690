/** Keeps a project's or a model's text as text, in HTML and in Markdown. */
import { splitAtCode } from '../syntax/fence.ts';
import { printable } from './wording.ts';

export function escaped(text: string): string {
  return text.replace(/[<>&"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** For Markdown. Entities keep markup, links and mentions from forming. */
export function plain(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&|~#!$]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(/@|:(?=\/\/)|(?<=www)\./g, '$&&#8203;');
}

export function code(text: string): string {
  return `<code>${plain(text)}</code>`;
}

function withCode(text: string, escape: (text: string) => string): string {
  return splitAtCode(text)
    .map((part, index) => (index % 2 === 1 ? `<code>${escape(part)}</code>` : escape(part)))
    .join('');
}

/** A sentence whose code stands in backticks, for Markdown. */
export function prose(text: string): string {
  return withCode(text, plain);
}

export function htmlProse(text: string): string {
  return withCode(text, escaped);
}
