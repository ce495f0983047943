about: A long thread on a small context is folded into a summary, which carries its opening to the end.
source: model-written
models: [{name: model, context_window: 2048}]
steps:
- at: 2026-05-18 20:00
  thread: speech
  user: Help me with a best man speech for Callum? Hard rule from the bride, no mention of the Ibiza trip.
  reply: >-
    Gladly, and Ibiza stays out. A good speech has three parts: how you know him, one story that shows who he is, and
    what changed when he met her. Aim for five minutes, which is about six hundred words. How did you two meet?
  replies:
    summary: A best man speech for Callum is being drafted. The bride forbids any mention of Ibiza. The canoe story is the centrepiece.
- at: 2026-05-18 20:06
  user: >-
    First day of secondary school. He had the wrong timetable and followed me to every class for a week rather than
    admit it. By the time anyone noticed he'd been picked for our form's football team so they let him stay.
  reply: >-
    That is your opening. It's affectionate, it's quick, and it sets up a theme that you can return to: Callum would
    sooner commit completely than admit that he is lost. Is there a later story in which he does the same thing?
- at: 2026-05-18 20:15
  user: >-
    Oh god, the canoe. He swore he knew the river, took the wrong fork, and paddled us six miles into a reservoir.
    Then he stood up to ask a fisherman for directions and tipped us both in. Saved the sandwiches though.
  reply: >-
    Perfect. Tell it in order, keep the six miles, and end on the sandwiches, held above his head. Then turn it: the
    man has no sense of direction, but he always knows what matters. That takes you straight to the bride.
- at: 2026-05-20 21:00
  user: >-
    Back again. Tried it out loud in the car and the middle drags. There's a long bit about his first flat and the
    boiler that made me laugh when writing it but it takes nearly two minutes and needs a lot of explaining.
  reply: >-
    Cut the boiler. If a story needs explaining, half the room is lost before the joke arrives. With the timetable and
    the canoe you have two stories on one theme, and that is plenty. Spend the time on the couple instead.
- at: 2026-05-20 21:10
  user: >-
    Fine, fine. For the couple bit there's the time she drove four hours to bring him his passport and then didn't
    tell anyone about it for a year. He only found out we all knew at the engagement party.
  reply: >-
    Use it, because it shows her as the one with the map. Something like: Callum has been confidently heading the
    wrong way since he was eleven, and he has at last found someone who will come and get him. Then raise the glass.
- at: 2026-05-23 09:30
  user: >-
    Read it to my mum and she cried, so that's either very good or very bad. Should it be on cards or on the phone?
    Slightly worried about shaky hands, the room's about a hundred and twenty people and there's a handheld mic.
  reply: >-
    Cards, and small ones, numbered in case you drop them. Paper shows a tremble and a phone locks itself at the worst
    moment. Put only the first line of each story on a card, and hold the microphone against your chin.
- at: 2026-05-23 09:40
  user: Last check, was there anything that was off limits?
  reply: Yes, the Ibiza trip.
  expect:
    prompt_has: {summary: no mention of the Ibiza trip, answer: The bride forbids any mention of Ibiza}
    says: Ibiza
