// Stands in for a Node script, whether it is loaded as CommonJS or as a module.
import('node:child_process').then(({ spawnSync }) => {
  const words = ['/corral/act.sh', process.execPath, ...process.argv.slice(2)];
  process.exitCode = spawnSync('/bin/sh', words, { stdio: 'inherit' }).status ?? 1;
});
