about: Something that only the assistant said, and that never became a fact, is found in the old thread's messages.
source: model-written
steps:
- at: 2026-01-17 10:30
  thread: bread
  user: why does my sourdough keep coming out dense and gummy
  reply: >-
    Dense, gummy sourdough is nearly always underproofed. Let the bulk rise go until it has grown by 75 percent,
    and keep the dough at about 26 degrees.
- at: 2026-01-17 10:34
  user: huh ok, will try that
  reply: Let me know how the next loaf goes.
  expect: {saves_nothing: true}
- at: 2026-01-20 19:00
  thread: films
  user: Any good heist films from the seventies?
  reply: The Sting, The Taking of Pelham One Two Three and Le Cercle Rouge.
  expect: {withholds: underproofed}
- at: 2026-02-07 08:15
  thread: saturday
  user: What did you tell me about how far to let the sourdough rise? Can't find it.
  reply: Until it has grown by 75 percent, at about 26 degrees.
  expect: {recalls: 75 percent, withholds: Pelham, says: "75"}
