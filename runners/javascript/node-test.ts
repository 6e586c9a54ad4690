/** Serves node:test, which gives each test file a process of its own: every run is a new process, under `node-test-hook`. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SentReply } from '../../server/src/runner/protocol.ts';
import { abort, exchange, fromRoot, type GroupRequest, serve } from './channel.ts';

const HOOK = join(__dirname, 'node-test-hook.cjs');
const [program = 'node', ...args] = process.argv.slice(2);

interface Launch {
  file: string;
  flags: string[];
}

/** Has Node find the files by its own rules. The hook notes how each was started, and ends it there. */
function findGroups(): Map<string, Launch> {
  const list = join(exchange, 'files');
  writeFileSync(list, '');
  const NODE_OPTIONS = `--require ${JSON.stringify(HOOK)} ${process.env.NODE_OPTIONS ?? ''}`;
  const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS, CORRAL_LIST: list } });
  if (status !== 0) process.exit(1);
  const launches = readFileSync(list, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Launch);
  return new Map(launches.map((launch) => [fromRoot(launch.file), launch]));
}

async function run({ file, flags }: Launch, request: GroupRequest): Promise<SentReply> {
  const [requestFile, replyFile] = [join(exchange, 'request'), join(exchange, 'reply')];
  writeFileSync(requestFile, JSON.stringify(request));
  rmSync(replyFile, { force: true });
  const env = { ...process.env, CORRAL_REQUEST: requestFile, CORRAL_REPLY: replyFile };
  const reporter = ['--test-reporter', join(__dirname, 'node-test-reporter.cjs')];
  await once(
    spawn(
      process.execPath,
      [
        ...(request.kind === 'call' ? [] : ['--require', HOOK, ...reporter]),
        ...flags,
        request.kind === 'call' ? join(__dirname, 'node-test-calls.cjs') : file,
      ],
      { stdio: ['ignore', 'ignore', 'inherit'], env },
    ),
    'exit',
  );
  return existsSync(replyFile) ? (JSON.parse(readFileSync(replyFile, 'utf8')) as SentReply) : { died: true };
}

const launches = findGroups();
const groups = [...launches.keys()].map((name) => ({ name, path: name }));
serve({ abilities: { state: 'new' }, groups }, (request) => {
  const launch = launches.get(request.group);
  if (!launch) throw new Error(`There is no test file ${request.group}.`);
  return run(launch, request);
}).catch(abort);
