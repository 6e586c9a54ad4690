function minutes(n) {
  return n * 60;
}
export const HOUR = minutes(60);
