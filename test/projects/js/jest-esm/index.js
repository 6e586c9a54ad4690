const FACTOR = 2;
export const double = (n) => n * FACTOR;
