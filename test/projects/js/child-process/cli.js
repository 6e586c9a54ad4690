console.log(twice(Number(process.argv[2])));

function twice(n) {
  return n * 2;
}
