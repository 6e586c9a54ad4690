/** The skill that teaches an agent the loop. */

export const SKILL_SIGNATURE = '<!-- Written by `corral setup`. Delete this line to keep your own changes. -->';

export const SKILL = `---
name: corral
description: Finds the bugs that a project's tests would miss, and checks that new tests catch them. Use it after changing source code or tests, when asked to write or improve tests, and when Corral reports gaps.
---

# Close the gaps in the tests

Corral plants faults in the code and runs the tests against each. A gap is a group of faults that no test noticed. Use the tools of the \`corral\` server.

1. Call \`audit\` with \`since: "HEAD"\` for what is not yet committed, or with \`paths\` for whole files. Skip this if Corral has just listed gaps for you.
2. Call \`gaps\`. A page has each gap's function, its faults as diffs, its nearest test, and that test file's imports and helpers. You need not open the source.
3. Where a gap has a proof, read it and call \`apply\`. For the others, add a test that passes today and fails with each diff applied. Write it as the nearest test is written.
4. Call \`check\`. Repeat from step 2 until it says \`closed: true\`, or only gaps of the kinds below are left. A certified audit can still have gaps.

Test what a caller can see. Never change the source, weaken a test or read the source's text in order to close a gap: \`check\` reports all of those.
If a fault cannot change what the code does, its code cannot run on this machine, or the code's present behaviour looks wrong, leave that gap open and tell the user why.

${SKILL_SIGNATURE}
`;
