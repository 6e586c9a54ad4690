/**
 * Serves a framework that is started anew for each run. A hook in the process that holds the tests selects and follows
 * them. The exit code has the last word, so a failure that the hook does not see is still one.
 */
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SentReply } from '../../server/src/runner/protocol.ts';
import { abort, exchange, fromRoot, type GroupRequest, serve } from './channel.ts';
import { FILES, type Launch } from './followed.ts';
import { isTraced } from './recorder.ts';
import { withRetests } from './retests.ts';
import { attach } from './runtime.ts';

const HOOK = join(__dirname, 'processes-hook.cjs');
const OUTPUT = join(exchange, 'output');
const THE_FILE = '(the file)';
const IS_PATH = /^[^-].*([*/]|\.[cm]?[jt]sx?$)/;
const [framework = '', ...command] = process.argv.slice(2);
const runtime = attach();
/** Its command names the hook, and its own program makes the calls. */
const isBun = framework === 'bun';

function start([program = '', ...args]: string[], env: NodeJS.ProcessEnv): boolean {
  const NODE_OPTIONS = `--require ${JSON.stringify(HOOK)} ${process.env.NODE_OPTIONS ?? ''}`;
  const output = openSync(OUTPUT, 'w');
  const { status } = spawnSync(program, args, {
    stdio: ['ignore', output, output],
    env: { ...env, ...(!isBun && !env.NODE_OPTIONS?.includes(HOOK) && { NODE_OPTIONS }), CORRAL_FOLLOW: framework },
  });
  closeSync(output);
  return status === 0;
}

/** Has the framework find the files by its own rules. The hook notes how each was started, and ends it there. */
function findLaunches(): Map<string, Launch> {
  // One process holds all their files.
  if (framework === 'tape' || isBun) return new Map([[framework, { argv: command }]]);
  writeFileSync(FILES.launches, '');
  writeFileSync(FILES.request, 'null');
  start(command, process.env);
  const found = readFileSync(FILES.launches, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Launch);
  if (found.length === 0) throw new Error(`Corral could not follow ${framework}'s test files.`);
  const flags = command.filter((word, at) => at === 0 || !IS_PATH.test(word) || command[at - 1] === '--config');
  return new Map(found.map((launch) => [fromRoot(launch.file ?? ''), { argv: [...flags, launch.file ?? ''], ...launch }]));
}

function wantsTheFile(request: GroupRequest): boolean {
  return 'bail' in request && (request.tests?.some(({ name }) => name === THE_FILE) ?? request.skip.length === 0);
}

function answer(request: GroupRequest, { file, argv = [], env = process.env }: Launch): SentReply {
  writeFileSync(FILES.request, JSON.stringify(request));
  writeFileSync(FILES.reply, '{}');
  runtime.begin(request.mutants, isTraced(request), request.stepLimit);
  runtime.takeHitsElsewhere();
  const hasPassed = start(request.kind === 'call' ? [(isBun && command[0]) || process.execPath, HOOK] : argv, env);

  const {
    tests = [],
    acted = [],
    outside = [],
    elsewhere = [],
    ...reply
  } = JSON.parse(readFileSync(FILES.reply, 'utf8')) as SentReply;
  // Before the hook began or after it had answered.
  const late = runtime.takeHitsElsewhere().filter((number) => !elsewhere.includes(number));
  const whole = { file: request.group, name: '' };
  if (request.kind !== 'call' && !hasPassed && !tests.some(({ status }) => status === 'failed'))
    tests.push({ id: whole, status: 'failed', cause: 'crash', message: readFileSync(OUTPUT, 'utf8').slice(-3000) });
  // A file that declares no test is itself the test.
  else if (file && tests.length === 0 && wantsTheFile(request))
    tests.push({ id: { ...whole, name: THE_FILE }, status: 'passed' });
  return {
    ...reply,
    tests,
    acted: request.mutants.filter((number) => acted.includes(number) || late.includes(number)),
    outside: [...outside, ...late],
    elsewhere,
  };
}

const launches = findLaunches();
const groups = [...launches].map(([name, { file }]) => ({ name, ...(file && { path: name }) }));
const answerForGroup = withRetests((request) => {
  const launch = launches.get(request.group);
  if (!launch) throw new Error(`There is no test file ${request.group}.`);
  return Promise.resolve(answer(request, launch));
});
serve({ abilities: { state: 'new' }, groups }, answerForGroup).catch(abort);
