about: A fact that has reached the thread's summary is forgotten, and the summary does not keep it alive.
source: model-written
models: [{name: model, context_window: 2048}]
steps:
- at: 2026-08-03 09:00
  thread: budget
  user: My landlord is Gideon Thackeray. Rent's going up again, so I need to get a grip on money.
  reply: >-
    Let's do it in three passes: what must be paid, what you choose to pay, and what leaks away unnoticed. Get the last
    three months of statements, since one month always turns out to have been unusual. Begin with the fixed bills.
  replies:
    summary: The user rents from Gideon Thackeray and is making a budget. They are cancelling unused subscriptions.
  expect:
    verdicts: [{outcome: stored, text: Thackeray}]
- at: 2026-08-03 09:30
  user: >-
    Right, been through them. Bills are about what was expected but there are eleven subscriptions?? Two of them are
    the same streaming service. One is for a meditation app that has been opened once, which is stressful in itself.
  reply: >-
    That's common. Cancel all but the ones that you used in the past fortnight, and do it today while you are annoyed.
    Anything that you miss takes a minute to get back, often with an offer. Ask for a refund of the double one.
- at: 2026-08-05 18:00
  user: >-
    Seven cancelled. Next horror is food. The big shop is fine, it's all the little trips for one thing that somehow
    come out at twenty quid each. Is there a trick for that which doesn't involve meal-prepping all Sunday?
  reply: >-
    Keep a list on the fridge and allow yourself one top-up trip a week, on foot and without a basket. Have two dull
    dinners in the freezer for the evenings when you would otherwise pop out. That removes most of the trips.
- at: 2026-08-09 11:00
  user: >-
    The no-basket thing works annoyingly well. What about the stuff that only comes once a year? The car insurance
    lands every November and is a total surprise every single November, same with Christmas.
  reply: >-
    Add up everything yearly, divide by twelve, and move that much to a separate account on payday. Treat it as a
    bill and not as savings. The first year is the hard one, because November comes before the pot is full.
- at: 2026-08-09 11:20
  user: >-
    Makes sense. And if there's anything left after all that, is it better to clear the credit card or build up an
    emergency fund first? People seem to have very strong feelings about this in both directions.
  reply: >-
    Put a few hundred aside first, so that the next flat tyre doesn't go on the card, and then throw the rest at the
    card. No savings account pays what a card charges. When it is clear, keep the payment going, into savings.
- at: 2026-08-12 08:00
  user: where had we got to?
  reply: Subscriptions, food and yearly bills are done. Next is the card.
  expect:
    prompt_has: The user rents from Gideon Thackeray
- at: 2026-08-13 08:00
  call: forget_memory
  input: {id: '<memory: Thackeray>'}
  expect: {erased: Thackeray}
- at: 2026-08-14 08:00
  user: Remind me who I rent from?
  replies:
    summary: The user is making a budget, and has cancelled unused subscriptions.
  reply: I don't have that.
  expect: {prompt_lacks: Thackeray, erased: Thackeray}
