import assert from 'node:assert';
import { label } from './index.js';

it('names the unit', () => assert.equal(label(5), '5 kg'));
