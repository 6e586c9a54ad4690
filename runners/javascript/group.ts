/** Answers the requests for one group of tests, in the process that holds them. */
import type { SentReply } from '../../server/src/runner/protocol.ts';
import { type Import, makeCalls } from './calls.ts';
import type { GroupRequest } from './channel.ts';
import { noteOwnChannels } from './idling.ts';
import { Recorder } from './recorder.ts';
import { withRetests } from './retests.ts';

/** What a framework's adapter does. */
export interface Tests {
  load(recorder: Recorder): Promise<void>;
  run(recorder: Recorder): Promise<void>;
  importFile: Import;
}

export interface Line {
  receive(): Promise<GroupRequest | undefined>;
  send(reply: SentReply): void;
}

export function answererFor(tests: Tests): (request: GroupRequest) => Promise<SentReply> {
  let last: GroupRequest | undefined;
  return withRetests(async (request) => {
    if (!last && request.kind !== 'load') return { unloaded: true };
    if (!last) noteOwnChannels();
    const recorder = new Recorder(request, last?.kind === 'load' && request.kind !== 'load');
    last = request;
    if (request.kind === 'load') await tests.load(recorder);
    else if (request.kind === 'call') await makeCalls(request.calls, recorder, (file) => tests.importFile(file));
    else await tests.run(recorder);
    return recorder.reply();
  });
}

/** Until the line closes. */
export async function serveGroup(line: Line, tests: Tests): Promise<void> {
  const answer = answererFor(tests);
  for (let request = await line.receive(); request; request = await line.receive()) line.send(await answer(request));
}
