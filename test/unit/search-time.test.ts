import assert from 'node:assert/strict';
import { secondsForFinding } from '../../server/src/proof/search-time.ts';

describe('the time in which the built-in search may look', () => {
  const QUICK = { startSeconds: 1, commandSeconds: 1, checksTypes: false };
  for (const [why, audit, files, costs, seconds] of [
    ['is most of what the audit took', 10, 1, QUICK, 6],
    ['stays within 15 seconds a file', 100, 1, QUICK, 9],
    ['grows with the files', 100, 2, QUICK, 18],
    ['leaves time for a slow suite', 100, 1, { ...QUICK, commandSeconds: 10 }, 3],
    ['is none where the checks would take all', 100, 1, { ...QUICK, commandSeconds: 20 }, 0],
  ])
    it(why, () => assert.equal(secondsForFinding(audit, files, costs), seconds));
});
