const LIMIT = 18;
export const isAdult = (age) => age >= LIMIT;
