import assert from 'node:assert/strict';
import { asSplices, spliceAll } from '../../server/src/languages/editing.ts';
import { importInsertions } from '../../server/src/languages/python/proving/imports.ts';
import { proving } from '../../server/src/languages/python/proving/index.ts';

async function check(text, lines, expected) {
  const source = { text };
  const root = await proving.parse(source);
  assert.equal(spliceAll(text, asSplices(importInsertions(lines, { source, root }))), expected);
}

describe('an import that a Python proof needs', () => {
  it('goes in order into the block of its kind', () =>
    check(
      'import re\n\nfrom shop.cart import Cart\nfrom tests.types import Client\n',
      ['from shop.orders import Order', 'from contextlib import suppress', 'from collections.abc import Iterator', 'import json'],
      'import json\nimport re\nfrom collections.abc import Iterator\nfrom contextlib import suppress\n\nfrom shop.cart import Cart\nfrom shop.orders import Order\nfrom tests.types import Client\n',
    ));

  it('joins the names that the file has from its module, in order', () =>
    check(
      'from shop import Cart, total\n',
      ['from shop import price', 'from shop import LIMIT', 'from shop import weigh'],
      'from shop import LIMIT, Cart, price, total, weigh\n',
    ));

  it('gets a line of its own in a file that has one name a line', () =>
    check(
      'from shop import Cart\nfrom shop import total\n',
      ['from shop import price'],
      'from shop import Cart\nfrom shop import price\nfrom shop import total\n',
    ));

  it('starts a block where the file has none of its kind', () =>
    check(
      '"""Tests."""\n\nfrom shop import Cart\n',
      ['from unittest.mock import patch', 'from unittest.mock import Mock', 'from .helpers import make'],
      '"""Tests."""\n\nfrom unittest.mock import Mock, patch\n\nfrom shop import Cart\n\nfrom .helpers import make\n',
    ));
});
