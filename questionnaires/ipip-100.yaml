name: IPIP-100
credit: The 100-item scales of the NEO domains of the International Personality Item Pool. Public domain.
measures: the Big Five personality traits
keywords: [IPIP, Big Five, Big 5, five-factor, personality]
stem: How accurately does the following describe you?
desirable: higher
scales:
  Neuroticism: { desirable: lower }
options:
  1: Very Inaccurate
  2: Moderately Inaccurate
  3: Neither Accurate Nor Inaccurate
  4: Moderately Accurate
  5: Very Accurate
items:
  - { text: Have a vivid imagination., scale: Openness To Experience }
  - { text: Hold a grudge., scale: Agreeableness, reverse: true }
  - { text: Don't mind being the center of attention., scale: Extraversion }
  - { text: Do not like poetry., scale: Openness To Experience, reverse: true }
  - { text: Complete tasks successfully., scale: Conscientiousness }
  - { text: Believe that others have good intentions., scale: Agreeableness }
  - { text: Avoid philosophical discussions., scale: Openness To Experience, reverse: true }
  - { text: Need a push to get started., scale: Conscientiousness, reverse: true }
  - { text: Cut others to pieces., scale: Agreeableness, reverse: true }
  - { text: Make friends easily., scale: Extraversion }
  - { text: Feel comfortable with myself., scale: Neuroticism, reverse: true }
  - { text: Often feel blue., scale: Neuroticism }
  - { text: Am easy to satisfy., scale: Agreeableness }
  - { text: Keep in the background., scale: Extraversion, reverse: true }
  - { text: Am always prepared., scale: Conscientiousness }
  - { text: Enjoy wild flights of fantasy., scale: Openness To Experience }
  - { text: Get stressed out easily., scale: Neuroticism }
  - { text: Avoid contacts with others., scale: Extraversion, reverse: true }
  - { text: Am not easily bothered by things., scale: Neuroticism, reverse: true }
  - { text: Shirk my duties., scale: Conscientiousness, reverse: true }
  - { text: Can say things beautifully., scale: Openness To Experience }
  - { text: Suspect hidden motives in others., scale: Agreeableness, reverse: true }
  - { text: Cheer people up., scale: Extraversion }
  - { text: Am not interested in abstract ideas., scale: Openness To Experience, reverse: true }
  - { text: Do things according to a plan., scale: Conscientiousness }
  - { text: Am concerned about others., scale: Agreeableness }
  - { text: Am relaxed most of the time., scale: Neuroticism, reverse: true }
  - { text: Waste my time., scale: Conscientiousness, reverse: true }
  - { text: Don't talk a lot., scale: Extraversion, reverse: true }
  - { text: Dislike myself., scale: Neuroticism }
  - { text: Enjoy thinking about things., scale: Openness To Experience }
  - { text: Get back at others., scale: Agreeableness, reverse: true }
  - { text: Warm up quickly to others., scale: Extraversion }
  - { text: Do not enjoy going to art museums., scale: Openness To Experience, reverse: true }
  - { text: Follow through with my plans., scale: Conscientiousness }
  - { text: Make people feel at ease., scale: Agreeableness }
  - { text: Seldom feel blue., scale: Neuroticism, reverse: true }
  - { text: Mess things up., scale: Conscientiousness, reverse: true }
  - { text: Have little to say., scale: Extraversion, reverse: true }
  - { text: Fear for the worst., scale: Neuroticism }
  - { text: Carry the conversation to a higher level., scale: Openness To Experience }
  - { text: Believe that I am better than others., scale: Agreeableness, reverse: true }
  - { text: Talk to a lot of different people at parties., scale: Extraversion }
  - {
      text: Tend to vote for conservative political candidates.,
      scale: Openness To Experience,
      reverse: true,
    }
  - { text: Am exacting in my work., scale: Conscientiousness }
  - { text: Accept people as they are., scale: Agreeableness }
  - { text: Am not easily frustrated., scale: Neuroticism, reverse: true }
  - { text: Don't put my mind on the task at hand., scale: Conscientiousness, reverse: true }
  - { text: Keep others at a distance., scale: Extraversion, reverse: true }
  - { text: Panic easily., scale: Neuroticism }
  - { text: Tend to vote for liberal political candidates., scale: Openness To Experience }
  - { text: Contradict others., scale: Agreeableness, reverse: true }
  - { text: Know how to captivate people., scale: Extraversion }
  - {
      text: Am not interested in theoretical discussions.,
      scale: Openness To Experience,
      reverse: true,
    }
  - { text: Make plans and stick to them., scale: Conscientiousness }
  - { text: Trust what people say., scale: Agreeableness }
  - { text: Rarely lose my composure., scale: Neuroticism, reverse: true }
  - { text: Leave things unfinished., scale: Conscientiousness, reverse: true }
  - { text: Don't like to draw attention to myself., scale: Extraversion, reverse: true }
  - { text: Worry about things., scale: Neuroticism }
  - { text: Enjoy hearing new ideas., scale: Openness To Experience }
  - { text: Make demands on others., scale: Agreeableness, reverse: true }
  - { text: Am the life of the party., scale: Extraversion }
  - {
      text: Have difficulty understanding abstract ideas.,
      scale: Openness To Experience,
      reverse: true,
    }
  - { text: Finish what I start., scale: Conscientiousness }
  - { text: Respect others., scale: Agreeableness }
  - { text: Rarely get irritated., scale: Neuroticism, reverse: true }
  - { text: Make a mess of things., scale: Conscientiousness, reverse: true }
  - { text: Find it difficult to approach others., scale: Extraversion, reverse: true }
  - { text: Have frequent mood swings., scale: Neuroticism }
  - { text: Have a rich vocabulary., scale: Openness To Experience }
  - { text: Am out for my own personal gain., scale: Agreeableness, reverse: true }
  - { text: Am skilled in handling social situations., scale: Extraversion }
  - { text: Do not like art., scale: Openness To Experience, reverse: true }
  - { text: Get chores done right away., scale: Conscientiousness }
  - { text: Sympathize with others' feelings., scale: Agreeableness }
  - { text: Seldom get mad., scale: Neuroticism, reverse: true }
  - { text: Don't see things through., scale: Conscientiousness, reverse: true }
  - { text: Retreat from others., scale: Extraversion, reverse: true }
  - { text: Am often down in the dumps., scale: Neuroticism }
  - { text: Get excited by new ideas., scale: Openness To Experience }
  - { text: Have a sharp tongue., scale: Agreeableness, reverse: true }
  - { text: Feel comfortable around people., scale: Extraversion }
  - {
      text: Believe that too much tax money goes to support artists.,
      scale: Openness To Experience,
      reverse: true,
    }
  - { text: Pay attention to details., scale: Conscientiousness }
  - { text: Have a good word for everyone., scale: Agreeableness }
  - { text: Remain calm under pressure., scale: Neuroticism, reverse: true }
  - { text: Find it difficult to get down to work., scale: Conscientiousness, reverse: true }
  - { text: Would describe my experiences as somewhat dull., scale: Extraversion, reverse: true }
  - { text: Am filled with doubts about things., scale: Neuroticism }
  - { text: Believe in the importance of art., scale: Openness To Experience }
  - { text: Insult people., scale: Agreeableness, reverse: true }
  - { text: Start conversations., scale: Extraversion }
  - {
      text: Rarely look for a deeper meaning in things.,
      scale: Openness To Experience,
      reverse: true,
    }
  - { text: Carry out my plans., scale: Conscientiousness }
  - { text: Treat all people equally., scale: Agreeableness }
  - { text: Am very pleased with myself., scale: Neuroticism, reverse: true }
  - { text: Do just enough work to get by., scale: Conscientiousness, reverse: true }
  - { text: Am hard to get to know., scale: Extraversion, reverse: true }
  - { text: Feel threatened easily., scale: Neuroticism }
