/** "5,500". `toLocaleString` would load `Intl`, which costs 25 ms. */
export function formatCount(n: number): string {
  return String(n).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ',');
}
