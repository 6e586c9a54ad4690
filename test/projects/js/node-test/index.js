export const isAdult = (age) => age >= 18;
export const later = async (n) => n + 1;
