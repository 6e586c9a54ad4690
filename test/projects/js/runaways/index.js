exports.spin = (n) => {
  while (n) n--;
};
exports.hoard = (hungry) => {
  const heap = [];
  while (!hungry) heap.push(Buffer.allocUnsafe(2 ** 26));
};
exports.flood = (quiet, write) => {
  while (!quiet) write();
};
exports.quit = (leave, exit) => {
  if (leave) exit();
};
