name: Lifestyle-25
credit: >-
  Model-written for Persona Lab and unvalidated. It covers the topics of the FANTASTIC checklist in
  other words, so its scores do not compare with FANTASTIC's, and it has no norm.
measures: how healthy a person's lifestyle is
keywords: [lifestyle, health habits, healthy habits, health behavior, health behaviour]
stem: Over the past month, how often was the following true of you?
desirable: higher
options:
  0: Never
  1: Rarely
  2: Sometimes
  3: Often
  4: Always
items:
  # Family and friends
  - When something weighed on me, I could confide in a friend or relative.
  - I spent unhurried time with people I am close to.
  # Activity
  - My week included exercise hard enough to leave me out of breath.
  - { text: I spent nearly the whole day sitting down., reverse: true }
  # Nutrition
  - Vegetables or fruit were part of my main meals.
  - { text: I filled up on sweets or fried snacks., reverse: true }
  - { text: I kept eating after I was full., reverse: true }
  # Tobacco and drugs
  - { text: I smoked or vaped in the course of a day., reverse: true }
  - { text: I took a drug to get high., reverse: true }
  - { text: I took more of a medicine than its label or my doctor allowed., reverse: true }
  - { text: I relied on coffee or energy drinks to get through the day., reverse: true }
  # Alcohol
  - I went several days in a row without alcohol.
  - { text: A night out ended with me drunk., reverse: true }
  - { text: I drove within an hour or two of drinking alcohol., reverse: true }
  # Sleep, seatbelts, stress and safe sex
  - I got enough sleep to feel fresh the next day.
  - I buckled up before the car moved off.
  - I handled a hard day without being overwhelmed.
  - I set time aside to wind down.
  - { text: I took a chance with my sexual health., reverse: true }
  # Type of behaviour
  - { text: I rushed from one task to the next., reverse: true }
  - { text: I snapped at people over small things., reverse: true }
  # Insight
  - I expected things to turn out well.
  - { text: Worry kept me from enjoying the moment., reverse: true }
  - { text: A low mood hung over my day., reverse: true }
  # Career
  - My work or daily role felt worth the effort.
