import assert from 'node:assert/strict';
import { isAdult } from '../index.ts';

it('knows an adult', () => assert.equal(isAdult(18), true));
