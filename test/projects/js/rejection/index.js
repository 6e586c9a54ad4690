export function notify(quiet, reject) {
  if (!quiet) reject();
}
