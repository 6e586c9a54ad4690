import assert from 'node:assert/strict';
import { isSimple, lineOf, splitCommands, valueOf } from '../../server/src/languages/shell.ts';

describe('a command line', () => {
  for (const [line, ...commands] of [
    ['A="a b"  jest \\\n "x  y" && b; c\r\nd', 'A="a b" jest "x  y"', 'b', 'c', 'd'],
    ['a || b && c & d', 'a || b', 'c & d'],
    ['a ||\n b', 'a || \n b'],
    ['(cd a && b) && c', '(cd a && b)', 'c'],
    ['a &> log; b 2>&1 | c', 'a &> log', 'b 2>&1 | c'],
    ['jest $(a $(b; c)) # not; a command', 'jest $(a $(b; c))'],
    ['mocha test/*.@(js|ts) a#b', 'mocha test/*.@(js|ts) a#b'],
    ['case $x in a) b;; esac; c', 'case $x in a) b ;; esac', 'c'],
    ['[[ a && b ]] && c', '[[ a && b ]]', 'c'],
    ['node <<END\n  a  b\nEND\nc', 'node <<END\n  a  b\nEND\nc'],
    ['a && jest "unclosed', 'a && jest "unclosed'],
    [' '],
  ])
    it(JSON.stringify(line), () => assert.deepEqual(splitCommands(line).map(lineOf), commands));

  it('is simple without a pipe, a redirection or a subshell', () =>
    assert.deepEqual(splitCommands('a "|"; a | b; a > b; (a)').map(isSimple), [true, false, false, false]));

  it('gives a word without its quotes, and expands nothing', () =>
    assert.deepEqual(['"a b"\\ \'c\'', '"$A"/*.js', '${A:-b c}', '(cd', ''].map(valueOf), [
      'a b c',
      '$A/*.js',
      '${A:-b c}',
      '(cd',
      '',
    ]));
});
