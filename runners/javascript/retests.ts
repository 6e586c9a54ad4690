/** Runs a test again that has just failed, with the mutants off and on, as the request asks. */
import type { RunRequest, SentReply } from '../../server/src/runner/protocol.ts';
import type { GroupRequest } from './channel.ts';

type Answer = (request: GroupRequest) => Promise<SentReply>;

export function withRetests(answer: Answer): Answer {
  return async (request) => {
    const reply = await answer(request);
    const isRun = request.kind === 'try' || request.kind === 'trace';
    return isRun && !reply.died && !reply.quit ? { ...reply, retests: await retest(request, reply, answer) } : reply;
  };
}

async function retest(request: RunRequest, { tests = [] }: SentReply, answer: Answer): Promise<SentReply['retests']> {
  const failure = tests.find(({ status }) => status === 'failed');
  if (!failure || failure.cause === 'timeout') return [];
  const { id } = failure;
  const { retests = [] } = request.tests?.find(({ file, name }) => file === id.file && name === id.name) ?? {};
  const results: SentReply['retests'] = [];
  for (const state of retests) {
    const again = await answer({ ...request, kind: 'trace', tests: [id], mutants: state === 'on' ? request.mutants : [] });
    const [result] = again.tests ?? [];
    if (!result || again.stray !== undefined) break;
    results.push(result);
    if (result.status !== (state === 'on' ? 'failed' : 'passed')) break;
  }
  return results;
}
