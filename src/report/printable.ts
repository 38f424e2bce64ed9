// Control characters, marks that reorder text, and what XML cannot hold.
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;
const CONTROL_PICTURES = 0x2400;

/** Text that cannot move a cursor, recolour a terminal or break XML. Tabs and line ends stay. */
export function toPrintable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : '\ufffd';
  });
}

/** The same on one line, so that it cannot be mistaken for a row or a message of its own. */
export function toPrintableLine(text: string): string {
  return toPrintable(text).replace(/\s+/g, ' ').trim();
}
