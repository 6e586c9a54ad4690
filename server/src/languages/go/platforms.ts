/** The endings by which a Go file's name says that it is built for one platform only. */

const SYSTEMS = 'aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows'.split(
  ' ',
);
const ARCHITECTURES = '386|amd64|arm|arm64|loong64|mips\\w*|ppc64\\w*|riscv64|s390x|wasm';
const OTHER_SYSTEMS = SYSTEMS.filter((name) => name !== process.platform);

/** For a name without its extension. */
export const FOR_ONE_PLATFORM = new RegExp(`_(${SYSTEMS.join('|')}|${ARCHITECTURES})$`);
export const FOR_ANOTHER_SYSTEM = new RegExp(`[^/]_(${OTHER_SYSTEMS.join('|')})(_(${ARCHITECTURES}))?\\.go$`);
