export function open(): number[] {
  return [7];
}

export function shipping(total: number): number {
  return total >= 50 ? 0 : 5;
}

export async function double(n: number): Promise<number> {
  return n * 2;
}

export function half(n: number): number {
  return n / 4;
}
