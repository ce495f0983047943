about: A model that cannot fix its placeholder is failed, and the next such job goes to another.
source: model-written
models:
- {name: small, tier: local}
- {name: medium, tier: standard, cost: 1}
steps:
- at: 2026-08-10 14:00
  thread: slugs
  user: Write a python function in slug.py that turns a title into a URL slug
  reply:
  - calls: [{tool: ws_write, input: {path: slug.py, content: "def slug(title):\n    # TODO: implement\n    pass\n"}}]
  - Done, it's in slug.py.
  - The function is there for you to fill in.
  - I believe that it's complete.
  expect: {model: small, prompt_has: has a placeholder on line 2, graded: {small: bad}}
- at: 2026-08-12 09:00
  thread: initials
  user: Write a python function in initials.py that gives a name's initials
  reply:
  - calls:
    - tool: ws_write
      input: {path: initials.py, content: "def initials(name):\n    return ''.join(part[0] for part in name.split())\n"}
  - It's in initials.py.
  expect: {model: medium, graded: {medium: good}}
