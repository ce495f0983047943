// Placing a graph's nodes: each pair is drawn towards a distance that grows with the links between the two.
const ROUNDS = 150;

/** How many links apart each two nodes are. Separate groups count as a little further than the furthest. */
function distances(ids, links) {
  const neighbours = new Map(ids.map((id) => [id, []]));
  for (const { source, target } of links) {
    neighbours.get(source).push(target);
    neighbours.get(target).push(source);
  }
  const reached = ids.map((start) => {
    const steps = new Map([[start, 0]]);
    for (const [id, n] of steps) for (const next of neighbours.get(id)) if (!steps.has(next)) steps.set(next, n + 1);
    return steps;
  });
  const apart = Math.max(1.6, Math.sqrt(ids.length) * 0.7);
  return reached.map((steps) => ids.map((id) => steps.get(id) ?? apart));
}

/** Gives each id a point, in units of one link's length. The same graph always gets the same picture. */
export function place(ids, links) {
  const wanted = distances(ids, links);
  const points = ids.map((_, n) => ({ x: Math.sqrt(n + 1) * Math.cos(n * 2.4), y: Math.sqrt(n + 1) * Math.sin(n * 2.4) }));
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 20 * 0.96 ** round;
    points.forEach((a, i) =>
      points.slice(0, i).forEach((b, j) => {
        const [dx, dy] = [a.x - b.x, a.y - b.y];
        const length = Math.hypot(dx, dy) || 0.01;
        const pull = (Math.min(1, heat / wanted[i][j] ** 2) * (length - wanted[i][j])) / length / 2;
        [a.x, a.y, b.x, b.y] = [a.x - pull * dx, a.y - pull * dy, b.x + pull * dx, b.y + pull * dy];
      }),
    );
  }
  const [left, top] = ["x", "y"].map((axis) => Math.min(...points.map((point) => point[axis])));
  return new Map(ids.map((id, n) => [id, { x: points[n].x - left, y: points[n].y - top }]));
}
