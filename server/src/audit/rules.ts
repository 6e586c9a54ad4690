/** A change cannot certify itself: it is judged by the rules of its merge base, and loosening them needs review. */
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../jail/paths.ts';
import { languageOf } from '../languages/registry.ts';
import type { Changes } from '../project/changes.ts';
import { type Config, CONFIG_FILE, configSchema } from '../project/config.ts';
import { isGenerated, type Project, reasonToLeaveOut } from '../project/project.ts';
import { parseSettings } from '../project/settings-file.ts';
import { count, listOf, quoted } from '../report/wording.ts';
import { groupBy } from '../support/collections.ts';
import { DEFAULT_MIN_KILL_RATE } from '../verdict/grading.ts';
import type { Reason } from '../verdict/verdict.ts';

/** How to run the tests is the change's own business. */
export async function configAtBase({ config, start }: Project, changes: Changes): Promise<Config> {
  const { testCommand, goals, services, setup, env } = config;
  const own = { testCommand, goals, services, setup, env };
  for (const folder of foldersUpFrom(start, '.')) {
    const path = join(folder, CONFIG_FILE);
    const source = await changes.before(path);
    if (!source) continue;
    const rules = parseSettings(source.text, `${path} at the merge base`, configSchema);
    return { ...rules, folder, ...(folder === config.folder && own) };
  }
  return { folder: config.folder, ...own };
}

function loosenedSettings(before: Config, now: Config): string[] {
  const added = (old: string[] = [], current: string[] = []): string[] => current.filter((each) => !old.includes(each));
  const wasDismissed = new Set(before.dismissed?.map(({ id }) => id));
  const dismissals = groupBy(now.dismissed?.filter(({ id }) => !wasDismissed.has(id)) ?? [], ({ reason }) => reason);
  const narrows = now.include && (!before.include || added(now.include, before.include).length > 0);
  return [
    ...((now.minKillRate ?? DEFAULT_MIN_KILL_RATE) < (before.minKillRate ?? DEFAULT_MIN_KILL_RATE) ? ['lowers the bar'] : []),
    ...added(before.exclude, now.exclude).map((glob) => `excludes ${glob}`),
    ...added(before.noise, now.noise).map((callee) => `calls ${callee} noise`),
    ...(narrows ? ['narrows what is included'] : []),
    ...[...dismissals].map(
      ([reason, { length }]) => `dismisses ${count(length, 'fault')} in ${CONFIG_FILE}, as ${quoted(reason)}`,
    ),
    ...(before.pins && !now.pins ? ['removes the pins'] : []),
    ...added(now.alsoPin, before.alsoPin).map((glob) => `unpins ${glob}`),
  ];
}

/** Ways to take code out of an audit that need no setting. `project` has the base's rules. */
async function loosenedSources(project: Project, changes: Changes): Promise<string[]> {
  const skipped = new Map(project.skipped.map(({ path, reason }) => [path, reason]));
  const audited = new Set(project.subjects.map(({ source }) => source.path));
  const found: string[] = [];
  for (const change of changes.files) {
    const { path, was } = change;
    if (path === undefined || !languageOf(path)) continue;
    const [before, reason] = [await changes.before(was), skipped.get(path)];
    const lines = audited.has(path) ? (changes.now(path)?.text.split('\n') ?? []) : [];
    const { added } = lines.some((line) => line.includes('corral-ignore')) ? await changes.lines(change) : { added: [] };
    found.push(
      ...[...added]
        .filter((line) => lines[line - 1]?.includes('corral-ignore'))
        .map((line) => `dismisses faults at ${path}:${line}`),
    );
    if (reason === 'generated' && before && !isGenerated(before) && isGenerated(changes.now(path) ?? before))
      found.push(`marks ${path} as generated`);
    else if (
      reason &&
      reason !== 'a test' &&
      was &&
      posix.dirname(was) !== posix.dirname(path) &&
      !reasonToLeaveOut(project, was)
    )
      found.push(`moves ${was} to where it is ${reason}`);
  }
  return found;
}

export async function loosenings(project: Project, now: Config, changes: Changes): Promise<Reason[]> {
  const found = [...loosenedSettings(project.config, now), ...(await loosenedSources(project, changes))];
  const message = `This change ${listOf(found)}. It was judged by the rules of its merge base, so a person must approve that.`;
  return found.length > 0 ? [{ code: 'rules-loosened', message }] : [];
}
