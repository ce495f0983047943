about: The cheap model gets SQL wrong. After the complaint SQL goes to the next model, and chat stays where it was.
source: model-written
models:
- {name: small, tier: local}
- {name: medium, tier: standard, cost: 1}
steps:
- at: 2026-04-06 10:00
  thread: duplicates
  user: Write a SQL query that finds duplicate emails in the users table
  reply: SELECT DISTINCT email FROM users;
  expect: {model: small}
- at: 2026-04-06 10:02
  user: That's wrong, it just lists every email once.
  reply: Sorry. SELECT email FROM users GROUP BY email HAVING count(*) > 1;
  expect: {graded: {small: bad}}
- at: 2026-04-08 15:00
  thread: orders
  user: Write a SQL query for each customer's latest order
  reply: SELECT DISTINCT ON (customer_id) * FROM orders ORDER BY customer_id, created_at DESC;
  expect: {model: medium}
- at: 2026-04-09 12:30
  thread: lunch
  user: is it too warm for soup
  reply: Never. Make it gazpacho.
  expect: {model: small}
