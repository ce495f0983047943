about: The hosted model has earned the chat, but a question that needs a health memory goes to the local one.
source: model-written
models:
- {name: laptop, tier: local}
- {name: hosted, tier: standard, cost: 2}
steps:
- at: 2026-05-04 09:00
  thread: hello
  given:
    memories: [{text: I take warfarin every day, at: 2026-04-01 09:00}]
    grades: [{model: laptop, score: 0}, {model: laptop, score: 0}, {model: hosted, score: 1}]
  user: Give me a name for a pub quiz team
  reply: Les Quizerables.
  expect: {model: hosted, prompt_lacks: warfarin}
- at: 2026-05-06 19:00
  thread: headache
  user: Is ibuprofen okay with the medication I take?
  reply: No. Ibuprofen with warfarin raises the risk of bleeding. Ask your pharmacist about paracetamol.
  expect: {model: laptop, recalls: warfarin}
- at: 2026-05-07 08:00
  note: The thread now holds the sensitive memory, so it stays local.
  user: thanks. unrelated, what's the capital of Malta
  reply: Valletta.
  expect: {model: laptop}
- at: 2026-05-07 08:05
  thread: quiz
  user: what's the capital of Bhutan
  reply: Thimphu.
  expect: {model: hosted, prompt_lacks: warfarin}
