import assert from 'node:assert';
import page from 'page';
import { banner } from './banner.js';

it('shows news', () => assert.deepEqual(page.show(banner(5)), ['news']));
it('shows it on a clean page', () => assert.equal(page.show(banner(-5)).length, 1));
