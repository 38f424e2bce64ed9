import { expect, test } from 'vitest';
import {
  formatQuantity,
  formatInterval,
  formatNumber,
  formatList,
} from '../../src/report/format.ts';

test('numbers keep their sign only where it shows', () => {
  expect([-0.004, -0.006, 0.996, 12.34].map((value) => formatNumber(value))).toEqual([
    '0.00',
    '-0.01',
    '1.0',
    '12.3',
  ]);
  expect(formatInterval([-0.02, 1.26])).toBe('[-0.02, 1.26]');
});

test('counts and lists read as English', () => {
  expect([1, 1234567, 1000.0625].map((n) => formatQuantity(n, 'point'))).toEqual([
    '1 point',
    '1,234,567 points',
    '1,000.0625 points',
  ]);
  expect([[], ['a'], ['a', 'b', 3]].map(formatList)).toEqual(['', 'a', 'a, b and 3']);
});
