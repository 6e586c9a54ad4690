const LIMIT: number = 18;
export const isAdult = (age: number): boolean => age >= LIMIT;
