name: IPIP-50
credit: The 50-item Big Five factor markers of the International Personality Item Pool. Public domain.
measures: the Big Five personality traits
keywords: [IPIP, Big Five, Big 5, five-factor, personality]
stem: How accurately does the following describe you?
desirable: higher
options:
  1: Very Inaccurate
  2: Moderately Inaccurate
  3: Neither Accurate Nor Inaccurate
  4: Moderately Accurate
  5: Very Accurate
items:
  - { text: Am the life of the party., scale: Extraversion }
  - { text: Feel little concern for others., scale: Agreeableness, reverse: true }
  - { text: Am always prepared., scale: Conscientiousness }
  - { text: Get stressed out easily., scale: Emotional Stability, reverse: true }
  - { text: Have a rich vocabulary., scale: Intellect/Imagination }
  - { text: Don't talk a lot., scale: Extraversion, reverse: true }
  - { text: Am interested in people., scale: Agreeableness }
  - { text: Leave my belongings around., scale: Conscientiousness, reverse: true }
  - { text: Am relaxed most of the time., scale: Emotional Stability }
  - {
      text: Have difficulty understanding abstract ideas.,
      scale: Intellect/Imagination,
      reverse: true,
    }
  - { text: Feel comfortable around people., scale: Extraversion }
  - { text: Insult people., scale: Agreeableness, reverse: true }
  - { text: Pay attention to details., scale: Conscientiousness }
  - { text: Worry about things., scale: Emotional Stability, reverse: true }
  - { text: Have a vivid imagination., scale: Intellect/Imagination }
  - { text: Keep in the background., scale: Extraversion, reverse: true }
  - { text: Sympathize with others' feelings., scale: Agreeableness }
  - { text: Make a mess of things., scale: Conscientiousness, reverse: true }
  - { text: Seldom feel blue., scale: Emotional Stability }
  - { text: Am not interested in abstract ideas., scale: Intellect/Imagination, reverse: true }
  - { text: Start conversations., scale: Extraversion }
  - { text: Am not interested in other people's problems., scale: Agreeableness, reverse: true }
  - { text: Get chores done right away., scale: Conscientiousness }
  - { text: Am easily disturbed., scale: Emotional Stability, reverse: true }
  - { text: Have excellent ideas., scale: Intellect/Imagination }
  - { text: Have little to say., scale: Extraversion, reverse: true }
  - { text: Have a soft heart., scale: Agreeableness }
  - {
      text: Often forget to put things back in their proper place.,
      scale: Conscientiousness,
      reverse: true,
    }
  - { text: Get upset easily., scale: Emotional Stability, reverse: true }
  - { text: Do not have a good imagination., scale: Intellect/Imagination, reverse: true }
  - { text: Talk to a lot of different people at parties., scale: Extraversion }
  - { text: Am not really interested in others., scale: Agreeableness, reverse: true }
  - { text: Like order., scale: Conscientiousness }
  - { text: Change my mood a lot., scale: Emotional Stability, reverse: true }
  - { text: Am quick to understand things., scale: Intellect/Imagination }
  - { text: Don't like to draw attention to myself., scale: Extraversion, reverse: true }
  - { text: Take time out for others., scale: Agreeableness }
  - { text: Shirk my duties., scale: Conscientiousness, reverse: true }
  - { text: Have frequent mood swings., scale: Emotional Stability, reverse: true }
  - { text: Use difficult words., scale: Intellect/Imagination }
  - { text: Don't mind being the center of attention., scale: Extraversion }
  - { text: Feel others' emotions., scale: Agreeableness }
  - { text: Follow a schedule., scale: Conscientiousness }
  - { text: Get irritated easily., scale: Emotional Stability, reverse: true }
  - { text: Spend time reflecting on things., scale: Intellect/Imagination }
  - { text: Am quiet around strangers., scale: Extraversion, reverse: true }
  - { text: Make people feel at ease., scale: Agreeableness }
  - { text: Am exacting in my work., scale: Conscientiousness }
  - { text: Often feel blue., scale: Emotional Stability, reverse: true }
  - { text: Am full of ideas., scale: Intellect/Imagination }
