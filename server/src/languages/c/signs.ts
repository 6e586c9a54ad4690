/** How the output of a C test shows that it crashed. The supervisor reads it too. */

export const CRASH =
  /Segmentation fault|SEGFAULT|Floating point exception|Illegal instruction|Bus error|Aborted|\*\*\*Exception|Sanitizer|Error 1[3-5]\d/;
