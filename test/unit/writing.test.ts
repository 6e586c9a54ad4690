import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { fromDisk } from '../../server/src/project/files.ts';
import { writeEdits } from '../../server/src/project/writing.ts';
import { Source } from '../../server/src/syntax/source.ts';
import { UsageError } from '../../server/src/verdict/refusal.ts';
import { Project } from '../support/project.ts';

describe('an edit of several files', () => {
  it('is taken back whole if the last cannot be written', () => {
    const project = new Project(undefined, { 'old.js': 'old', taken: 'a file, where a folder is needed' });
    const edits = ['old.js', 'new.js', 'new/deep/a.js', 'taken/a.js'].map((path) => ({
      before: fromDisk(project.path)(path),
      after: new Source(path, Buffer.from('edited')),
    }));
    assert.throws(
      () => writeEdits(project.path, edits),
      (error) => error instanceof UsageError && error.message.startsWith('taken/a.js cannot be written'),
    );
    assert.deepEqual([readdirSync(project.path), project.read('old.js')], [['old.js', 'taken'], 'old']);
  });
});
