// Naming the marks in use keeps the rest of Plot out of the bundles.
export { cell, dot, line, rect, ruleX, ruleY, text } from '@observablehq/plot';
