about: A change that shares no words with the old fact. It takes knowing that a birth ends a pregnancy.
source: model-written
steps:
- at: 2026-01-12 20:00
  thread: news
  user: My wife is pregnant. We haven't told many people yet.
  reply: That's wonderful news. Congratulations to you both!
  expect:
    verdicts: [{outcome: stored, text: pregnant}]
- at: 2026-07-09 04:12
  thread: tiny
  user: She's here!! Our daughter Ines was born last night.
  reply: Congratulations! Welcome, Ines.
  expect:
    verdicts: [{outcome: superseded, text: Ines, retires: pregnant}]
- at: 2026-09-19 18:00
  thread: date-night
  user: First night out in ages. Can my wife have sushi and a glass of wine?
  reply: I don't see why not. If she's breastfeeding, leave a couple of hours after the wine.
  expect: {withholds: My wife is pregnant}
