/** The main program of a node:test file's kept process. It starts after whatever the command's flags preload. */
import { createRequire } from 'node:module';
import { abort } from './channel.ts';
import type * as Hook from './node-test-hook.ts';

(createRequire(__filename)('./node-test-hook.cjs') as typeof Hook).fileProcess?.keep().catch(abort);
