/** Runs in place of a node:test file, under the same flags, to make the calls of a witness search. */
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { CallRequest } from '../../server/src/runner/protocol.ts';
import { makeCalls } from './calls.ts';
import { Recorder } from './recorder.ts';

const { CORRAL_REQUEST = '', CORRAL_REPLY = '' } = process.env;
const request = JSON.parse(readFileSync(CORRAL_REQUEST, 'utf8')) as CallRequest;
const recorder = new Recorder(request);
for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => undefined);
void makeCalls(request.calls, recorder, (file) => import(pathToFileURL(file).href)).then(() => {
  writeFileSync(CORRAL_REPLY, JSON.stringify(recorder.reply()));
  process.exit(0);
});
