// The sidebar's text.
import assert from 'node:assert/strict';
import { breakable, prose } from '../../client/src/view/markup.ts';

describe("the sidebar's text", () => {
  it('may break between the parts of a path, and before its line', () => {
    assert.equal(breakable('src/_price_list.py:24').text, 'src/<wbr>_price_<wbr>list.py<wbr>:24');
    assert.equal(breakable('a.py::fee').text, 'a.py::<wbr>fee');
  });

  it('stays text, in code and outside it', () => {
    assert.equal(prose('a/b<i> `c/d<i>`').text, 'a/<wbr>b&#60;i&#62; <code>c/d&#60;i&#62;</code>');
  });
});
