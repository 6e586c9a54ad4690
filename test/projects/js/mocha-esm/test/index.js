import assert from 'node:assert/strict';
import { isAdult } from '../index.js';

it('knows an adult', () => assert.equal(isAdult(18), true));
