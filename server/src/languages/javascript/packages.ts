/** Reads `package.json` files: a file's own package, its scripts and its workspace. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import * as z from 'zod';
import { foldersUpFrom, isFile, isFolder, textOrNothing } from '../../jail/paths.ts';
import { messageOf, UsageError } from '../../verdict/refusal.ts';
import { lockedVersionOf, plugAndPlayHome } from './plug-n-play.ts';

const names = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({
  name: z.string().optional().catch(undefined),
  version: z.string().optional().catch(undefined),
  type: z.string().optional().catch(undefined),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  peerDependencies: names,
});
export type Manifest = z.infer<typeof manifestSchema>;

const BUILD_FOLDERS = ['dist', 'build', 'lib', 'out', 'cjs', 'esm'];
const BUILD_BOILERPLATE_WORDS = 12;
const NO_PLAIN_TESTS = /e2e|playwright|cypress|karma|browser|watch|debug|inspect|bench|lint|type|\b(tsc|ui|update|size)\b/i;
const MIGRATES = /^((test|db|database)[:-])*migrat(e|ions?)([:-](test|up|latest|run|deploy))*$/;
const WORKSPACE_DEPTH = 3;

/** Each source file asks for its package's manifest, which may list thousands of exports. */
const manifests = new Map<string, { bytes: Buffer; manifest: Manifest }>();

export function manifestIn(folder: string): Manifest | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return undefined;
  try {
    const bytes = readFileSync(file);
    const known = manifests.get(file);
    if (known?.bytes.equals(bytes)) return known.manifest;
    const manifest = manifestSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
    manifests.set(file, { bytes, manifest });
    return manifest;
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}. Mend it and try again.`);
  }
}

export function dependsOn(manifest: Manifest, name: string): boolean {
  return name in manifest.dependencies || name in manifest.devDependencies || name in manifest.peerDependencies;
}

export function installedVersionOf(name: string, folder: string): string | undefined {
  const home = plugAndPlayHome(folder);
  if (home) return lockedVersionOf(name, home);
  return foldersUpFrom(folder)
    .map((each) => manifestIn(join(each, 'node_modules', name)))
    .find(Boolean)?.version;
}

/** Failing a usual name, any script of tests that needs no browser and no person. */
export function testScriptOf(manifest: Manifest | undefined): string | undefined {
  const { scripts = {} } = manifest ?? {};
  const others = Object.keys(scripts).filter(
    (name) => /^tests?\b/.test(name) && !NO_PLAIN_TESTS.test(`${name} ${scripts[name]}`),
  );
  return ['test', 'test:unit', 'unit', ...others.filter((name) => name.endsWith(':all')), ...others].find(
    (name) => scripts[name] && !scripts[name].includes('no test specified'),
  );
}

/** The one for the tests' database, if there are several. */
export function migrationScriptOf(manifest: Manifest | undefined): string | undefined {
  const found = Object.keys(manifest?.scripts ?? {}).filter((name) => MIGRATES.test(name));
  return found.find((name) => name.includes('test')) ?? found[0];
}

/** The nearest package with tests of its own, else the outermost package, else the root. */
export function homeOf(path: string, root: string): string {
  const packages = foldersUpFrom(dirname(join(root, path)), root).filter((folder) => manifestIn(folder));
  const hasTests = (folder: string): boolean =>
    testScriptOf(manifestIn(folder)) !== undefined ||
    readdirSync(folder).some((name) => /^(vitest\.config|jest\.config|\.mocharc)\b/.test(name));
  return relative(root, packages.find(hasTests) ?? packages.at(-1) ?? root) || '.';
}

/** The folder of the package, with a name, that holds this file. */
export function packageOf(path: string, root: string): string | undefined {
  return foldersUpFrom(dirname(join(root, path)), root).find((folder) => manifestIn(folder)?.name);
}

export function packagesUnder(folder: string, depth = WORKSPACE_DEPTH): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => depth > 0 && entry.isDirectory() && !/^(\.|node_modules$|test$|fixtures$)/.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .flatMap((each) => (existsSync(join(each, 'package.json')) ? [each] : packagesUnder(each, depth - 1)));
}

/** `lib/cli.js` is not a copy of `bin/cli.js` just for sharing its name. A copy keeps most of the words, and adds few. */
function isBuiltFrom(built: string, source: string): boolean {
  const [theirs, ours] = [built, source].map(
    (text) => new Set(text.replace(/\/\*[^]*?\*\/|\/\/.*/g, '').match(/[A-Za-z_]\w{3,}/g)),
  );
  const shared = [...(ours ?? [])].filter((word) => theirs?.has(word)).length;
  return shared * 3 >= (ours?.size ?? 0) && shared * 3 + BUILD_BOILERPLATE_WORDS >= (theirs?.size ?? 0);
}

export function isCompiled(path: string, root: string): boolean {
  const built = join(root, path);
  const source = built.endsWith('.js')
    ? ['ts', 'tsx'].map((extension) => built.replace(/js$/, extension)).find(isFile)
    : undefined;
  return source !== undefined && isBuiltFrom(textOrNothing(built), textOrNothing(source));
}

export function copiesOf(path: string, root: string): string[] {
  const home = packageOf(path, root) ?? root;
  const name = manifestIn(home)?.name;
  const stem = basename(path, extname(path));
  const folders = [...BUILD_FOLDERS, ...(name ? [join('node_modules', name)] : [])].map((each) => join(home, each));
  const built = folders
    .filter((folder) => isFolder(folder) && !join(root, path).startsWith(`${folder}/`))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((each) => join(folder, each)))
    .filter((file) => /\.[cm]?js$/.test(file) && !/\.(test|spec)\./.test(file));
  const source = readFileSync(join(root, path), 'utf8');
  const siblings = /\.[cm]?tsx?$/.test(path) ? [join(root, path).replace(/ts(x?)$/, 'js')].filter(isFile) : [];
  const namesakes = [...siblings, ...built].filter(
    (file) => basename(file).startsWith(`${stem}.`) && isBuiltFrom(readFileSync(file, 'utf8'), source),
  );
  // A bundle holds the file under another name.
  const mentions = (file: string): boolean =>
    [file, `${file}.map`].some((each) => textOrNothing(each).includes(relative(home, join(root, path))));
  return namesakes.length > 0 ? namesakes : built.filter(mentions);
}
