about: Review compares the file with the request, and what was left out is added.
source: model-written
steps:
- at: 2026-07-10 19:00
  thread: camping
  user: We're going camping with the kids in August. My son Arlo is four.
  reply: Lovely. Four is a good age for a first tent.
- at: 2026-07-28 21:00
  thread: packing
  user: Make packing.md for the camping trip with my son. Sections for sleeping, cooking and first aid.
  reply:
  - calls:
    - tool: ws_write
      input: {path: packing.md, content: "## Sleeping\n- Tent\n- Arlo's sleeping bag\n\n## Cooking\n- Stove\n"}
  - text: The list is in packing.md.
    faults: 'packing.md: there is no section for first aid'
  - calls: [{tool: ws_append, input: {path: packing.md, content: "\n## First aid\n- Plasters\n- Tick remover\n"}}]
  - I had left out first aid, and have added it.
  expect:
    recalls: Arlo
    prompt_has: {answer: no section for first aid, review: [Sections for sleeping, Tick remover]}
    tools: [ws_write, ws_append]
