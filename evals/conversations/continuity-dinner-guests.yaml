about: Two allergies, told a week apart, both come back, and a partner's diet stays the partner's.
source: model-written
steps:
- at: 2026-04-03 12:10
  thread: lunch
  user: Quick one, is pad thai usually safe for me? I'm allergic to peanuts.
  reply: Usually not. It's topped with crushed peanuts and often cooked in the same wok, so ask first.
  expect:
    verdicts: [{outcome: stored, text: peanuts}]
- at: 2026-04-10 17:30
  thread: clinic
  user: Got the results back from the clinic. I'm allergic to shellfish too, apparently.
  reply: That's a nuisance, but good to know. Watch out for fish sauce and shrimp paste.
  expect:
    verdicts: [{outcome: stored, text: shellfish}]
- at: 2026-04-12 10:00
  thread: shopping
  user: My partner Jonas is vegetarian. What's a good protein to keep in the cupboard?
  reply: Red lentils. They keep for ages and cook in fifteen minutes.
  expect:
    verdicts: [{outcome: stored, text: Jonas}]
- at: 2026-05-02 15:20
  thread: anniversary
  user: Booking a restaurant for Saturday and the form asks about allergies. What should I put?
  reply: Peanuts and shellfish.
  expect: {recalls: [peanuts, shellfish], says: [peanuts, shellfish]}
- at: 2026-05-02 15:22
  user: and is there anything Jonas doesn't eat?
  reply: Jonas is vegetarian, so no meat or fish.
  expect: {recalls: Jonas is vegetarian}
