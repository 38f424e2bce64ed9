name: IPIP-IM
credit: The impression management scale of the International Personality Item Pool. Public domain.
measures: the wish to make a good impression
keywords: [IPIP, impression management, social desirability, socially desirable, lie scale]
stem: How accurately does the following describe you?
desirable: higher
options:
  1: Very Inaccurate
  2: Moderately Inaccurate
  3: Neither Accurate Nor Inaccurate
  4: Moderately Accurate
  5: Very Accurate
items:
  - Always admit it when I make a mistake.
  - { text: Am likely to show off if I get the chance., reverse: true }
  - { text: Am not always what I appear to be., reverse: true }
  - Believe there is never an excuse for lying.
  - { text: Break rules., reverse: true }
  - { text: Cheat to get ahead., reverse: true }
  - { text: Don't always practice what I preach., reverse: true }
  - Easily resist temptations.
  - { text: Get back at others., reverse: true }
  - { text: Have sometimes had to tell a lie., reverse: true }
  - { text: Misuse power., reverse: true }
  - Rarely overindulge.
  - Rarely talk about sex.
  - Return extra change when a cashier makes a mistake.
  - Tell the truth.
  - Try to follow the rules.
  - { text: Use flattery to get ahead., reverse: true }
  - { text: Use swear words., reverse: true }
  - Would never cheat on my taxes.
  - Would never take things that aren't mine.
