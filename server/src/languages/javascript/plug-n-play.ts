/** What Yarn's Plug'n'Play needs in the jail. It has no `node_modules`: packages stay in archives, and a hook in each process finds them. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { foldersUpFrom, textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import type { Toolchain } from '../../jail/toolchain.ts';
import { runnerFile } from './switches.ts';

export function plugAndPlayHome(folder: string, root?: string): string | undefined {
  return foldersUpFrom(folder, root).find((each) => existsSync(join(each, '.pnp.cjs')));
}

/** Only the user's own settings say where these are, so that a project cannot have another folder shown. */
function sharedCaches(): string[] {
  const { YARN_GLOBAL_FOLDER, YARN_CACHE_FOLDER, XDG_DATA_HOME } = process.env;
  const configured = /^globalFolder:\s*["']?([^"'\r\n]+)/m.exec(textOrNothing(join(homedir(), '.yarnrc.yml')))?.[1];
  const globals = [
    YARN_GLOBAL_FOLDER,
    configured,
    XDG_DATA_HOME && join(XDG_DATA_HOME, 'yarn/berry'),
    join(homedir(), '.yarn/berry'),
  ];
  return [YARN_CACHE_FOLDER, ...globals.map((folder) => folder && join(folder, 'cache'))].flatMap((folder) => folder || []);
}

/** Of every package in the lock file. */
function programNamesIn(home: string): string[] {
  const lists = textOrNothing(join(home, 'yarn.lock')).match(/^ {2}bin:\r?\n( {4}.*\r?\n)+/gm) ?? [];
  return lists.flatMap((list) => list.match(/(?<=^ {4})\w[\w.-]*(?=:)/gm) ?? []);
}

export function lockedVersionOf(name: string, home: string): string | undefined {
  const resolutions = textOrNothing(join(home, 'yarn.lock')).matchAll(/^ {2}resolution: "(.+)@npm:(\d[^"]*)"/gm);
  return [...resolutions].find(([, each]) => each === name)?.[2];
}

/** As `yarn run` sets things up. */
export function plugAndPlayToolchain(folder: string, root: string): Partial<Toolchain> {
  const home = plugAndPlayHome(folder, root);
  if (!home) return {};
  const loader = join(home, '.pnp.loader.mjs');
  const options = [
    `--require ${JSON.stringify(join(home, '.pnp.cjs'))}`,
    ...(existsSync(loader) ? [`--experimental-loader ${pathToFileURL(loader).href} --no-warnings`] : []),
  ];
  const scriptFor = (name: string): string => `exec node ${quote(runnerFile('plug-n-play.cjs'), name)} "$@"`;
  return {
    readOnly: sharedCaches(),
    programs: Object.fromEntries(programNamesIn(home).map((name) => [name, scriptFor(name)])),
    env: { NODE_OPTIONS: options.join(' ') },
  };
}
