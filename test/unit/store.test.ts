import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Store } from '../../server/src/project/store.ts';
import { newFolder } from '../support/project.ts';
import { withVariables } from '../support/records.ts';

function cache() {
  const home = newFolder();
  const folder = join(home, 'cache/outcomes');
  return {
    open: () => withVariables({ CORRAL_HOME: home }, () => new Store()),
    files: () => readdirSync(folder).map((name) => join(folder, name)),
  };
}

describe("the cache's store", () => {
  it('gives a value back only for the same dependencies, key and form', () => {
    const { open } = cache();
    open().notebook('a', 1).set('key', 'killed');
    const read = (dependency, key, schema) => open().notebook('a', dependency).get(key, schema);
    assert.deepEqual(
      [read(1, 'key', z.string()), read(2, 'key', z.string()), read(1, 'other', z.string()), read(1, 'key', z.number())],
      ['killed', undefined, undefined, undefined],
    );
  });

  it('drops a line that was altered, and keeps the rest', () => {
    const { open, files } = cache();
    const notebook = open().notebook('a');
    notebook.set('first', 'survived');
    notebook.set('second', 'survived');
    writeFileSync(files()[0], readFileSync(files()[0], 'utf8').replace('survived', 'killed'));
    assert.deepEqual(
      ['first', 'second'].map((key) => open().notebook('a').get(key, z.string())),
      [undefined, 'survived'],
    );
  });

  it("takes no line from another notebook's file, and lets only the user read its own", () => {
    const { open, files } = cache();
    open().notebook('a').set('a key', 'a value');
    const [first] = files();
    open().notebook('b').set('a key', 'b value');
    writeFileSync(
      files().find((file) => file !== first),
      readFileSync(first),
    );
    assert.deepEqual(
      ['a', 'b'].map((name) => open().notebook(name).get('a key', z.string())),
      ['a value', undefined],
    );
    assert.equal(statSync(first).mode & 0o777, 0o600);
  });

  it('keeps nothing in a notebook that was discarded', () => {
    const { open, files } = cache();
    const store = open();
    store.notebook('a').set('before', 1);
    store.discardOpened();
    store.notebook('a').set('after', 2);
    assert.deepEqual(files(), []);
  });

  it('prunes what was used longest ago', () => {
    const { open, files } = cache();
    const long = 'x'.repeat(100_000);
    for (const name of ['a', 'b']) open().notebook(name).set('key', long);
    for (const file of files()) utimesSync(file, 1, 1);
    open().notebook('a');
    open().prune(150_000);
    assert.deepEqual(
      ['a', 'b'].map((name) => open().notebook(name).get('key', z.string())),
      [long, undefined],
    );
  });
});
