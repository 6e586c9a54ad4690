/** The kinds of entry that Corral adds to an agent's files. Each keeps all else in its file, and can be taken out again. */
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, type JSONPath, parseTree } from 'jsonc-parser';
import * as toml from 'smol-toml';
import * as z from 'zod';
import { parseSettings } from '../../project/settings-file.ts';
import { withSetting } from '../../support/json-edit.ts';
import { lineEndIn, withLineEnds } from '../../syntax/line-ends.ts';
import { messageOf, UsageError } from '../../verdict/refusal.ts';

/** An empty text stands for a file that does not exist. */
export interface Entry {
  file: string;
  addedTo(text: string): string;
  removedFrom(text: string): string;
}

export interface Server {
  command: string;
  args: string[];
}

const OWN_HOOK = /\/cli\.cjs'? hook stop$/;
const OWN_TABLE = /^\[mcp_servers\.corral[\].].*\r?\n?(?:(?!\s*[[#]).*\S.*\r?\n?)*/gm;

/** A server that the user has written or changed, as to give it a grant, is theirs to keep. */
function isOwnServer(server: unknown): boolean {
  const args = z.object({ args: z.tuple([z.string().endsWith('/cli.cjs'), z.literal('mcp')]) });
  return args.safeParse(server).success;
}

function valueAt(text: string, path: JSONPath): unknown {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, path);
  // The parser's objects have no prototype, so they would equal no others.
  return node && structuredClone(getNodeValue(node));
}

/** Refuses a file that is broken, or in which the path leads through something that is no object. */
function checkJson(file: string, text: string, [section = '', name = '']: string[], leaf: z.ZodType): void {
  parseSettings(text, file, z.object({ [section]: z.object({ [name]: leaf.optional() }).optional() }));
}

/** Takes out the value, and whatever held nothing else. */
function withoutSetting(text: string, path: JSONPath): string {
  if (path.length === 0) return /^\s*\{\s*\}\s*$/.test(text) ? '' : text;
  const less = withSetting(text, path, undefined);
  const parent = path.slice(0, -1);
  return Object.keys(valueAt(less, parent) ?? {}).length === 0 ? withoutSetting(less, parent) : less;
}

export function jsonServer(file: string, section: string, server: Server & { type?: string }): Entry {
  const path = [section, 'corral'];
  return {
    file,
    addedTo(text) {
      checkJson(file, text, path, z.unknown());
      const present = valueAt(text, path);
      if (present === undefined) return withSetting(text, path, server);
      const moved = { ...(present as object), ...server };
      return isOwnServer(present) && !isDeepStrictEqual(present, moved) ? withSetting(text, path, moved) : text;
    },
    removedFrom(text) {
      checkJson(file, text, path, z.unknown());
      return isOwnServer(valueAt(text, path)) ? withoutSetting(text, path) : text;
    },
  };
}

interface Hook {
  event: string;
  /** It holds the command, by itself or in a list named `hooks`. */
  entry: object;
  /** What a new file starts as. */
  header?: object;
}

export function jsonHook(file: string, { event, entry, header }: Hook): Entry {
  const path = ['hooks', event];
  const command = z.object({ command: z.string().regex(OWN_HOOK) });
  const own = z.union([command, z.object({ hooks: z.tuple([command]) })]);
  const entriesIn = (text: string): unknown[] => {
    checkJson(file, text, path, z.array(z.unknown()));
    return (valueAt(text, path) ?? []) as unknown[];
  };
  const indexIn = (entries: unknown[]): number => entries.findIndex((each) => own.safeParse(each).success);
  return {
    file,
    addedTo(text) {
      const entries = entriesIn(text);
      const index = indexIn(entries);
      if (isDeepStrictEqual(entries[index], entry)) return text;
      const start = header && text.trim() === '' ? `${JSON.stringify(header, null, 2)}\n` : text;
      return withSetting(start, [...path, index], entry);
    },
    removedFrom(text) {
      const index = indexIn(entriesIn(text));
      if (index === -1) return text;
      const less = withoutSetting(text, [...path, index]);
      return isDeepStrictEqual(valueAt(less, []), header) ? '' : less;
    },
  };
}

export function tomlServer(file: string, server: Server & Record<string, unknown>): Entry {
  const serverIn = (text: string): unknown => {
    try {
      return (toml.parse(text).mcp_servers as { corral?: unknown } | undefined)?.corral;
    } catch (error) {
      throw new UsageError(`${file} cannot be changed. ${messageOf(error).split('\n')[0]}`);
    }
  };
  const checked = (text: string): string => {
    serverIn(text);
    return text;
  };
  const removedFrom = (text: string): string => {
    if (!isOwnServer(serverIn(text))) return text;
    const blankLineBefore = new RegExp(`(^\\r?\\n)?${OWN_TABLE.source}`, 'gm');
    return checked(text.replace(blankLineBefore, ''));
  };
  return {
    file,
    removedFrom,
    addedTo(text) {
      const present = serverIn(text);
      const moved = { ...structuredClone(present as object), ...server };
      if (present !== undefined && (!isOwnServer(present) || isDeepStrictEqual(structuredClone(present), moved))) return text;
      const rest = removedFrom(text);
      const gap = rest === '' ? '' : rest.endsWith('\n') ? '\n' : '\n\n';
      const table = `${gap}${toml.stringify({ mcp_servers: { corral: moved } }).trim()}\n`;
      return checked(rest + withLineEnds(table, lineEndIn(text)));
    },
  };
}

/** A file that is all Corral's, for as long as it has the `signature`. */
export function wholeFile(file: string, content: string, signature: string): Entry {
  return {
    file,
    addedTo: (text) => (text === '' || text.includes(signature) ? content : text),
    removedFrom: (text) => (text.includes(signature) ? '' : text),
  };
}
