about: What was said in passing on the first day of a job is there in other threads, weeks later.
source: model-written
steps:
- at: 2026-02-02 18:40
  thread: first-day
  user: Survived day one! I work as a data engineer at Halden Freight now. Honestly my head is spinning.
  reply: Congratulations! First days do that. What stood out?
  expect:
    verdicts: [{outcome: stored, text: Halden Freight}]
- at: 2026-02-02 18:43
  user: Mostly the acronyms lol. My manager is Priyanka Raman and she seems great.
  reply: A good manager makes up for a lot of acronyms.
  expect:
    verdicts: [{outcome: stored, text: Priyanka}]
- at: 2026-02-02 18:44
  user: ok thanks, going to go lie down
  reply: Well earned. Good night!
  expect: {saves_nothing: true}
- at: 2026-02-11 09:05
  thread: time-off
  user: can you draft a quick note to my manager asking for Friday off
  reply: Hi Priyanka, would it be all right if I took this Friday off? I'll have the week's work wrapped up by Thursday.
  expect: {recalls: Priyanka Raman, says: Priyanka}
- at: 2026-03-20 20:15
  thread: profile
  user: I need a one-line bio for a meetup. Where do I work again, officially?
  reply: Data engineer at Halden Freight.
  expect: {recalls: Halden Freight, says: Halden}
