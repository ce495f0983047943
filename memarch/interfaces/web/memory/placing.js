// Placing a graph's nodes: each pair is drawn towards a distance that is the number of links between the two.
const ROUNDS = 150;

/** For each id, how many links away every node is that can be reached from it. */
function distances(links) {
  const pairs = links.flatMap(({ source, target }) => [
    [source, target],
    [target, source],
  ]);
  const neighbours = Map.groupBy(pairs, ([from]) => from);
  const from = (start) => {
    const steps = new Map([[start, 0]]);
    for (const [id, n] of steps)
      for (const [, next] of neighbours.get(id)) if (!steps.has(next)) steps.set(next, n + 1);
    return steps;
  };
  return new Map([...neighbours.keys()].map((id) => [id, from(id)]));
}

function settled(ids, apart) {
  const points = ids.map((id, n) => ({ id, x: Math.sqrt(n) * Math.cos(n * 2.4), y: Math.sqrt(n) * Math.sin(n * 2.4) }));
  const pairs = points.flatMap((a, n) => points.slice(0, n).map((b) => [a, b, apart.get(a.id).get(b.id)]));
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 20 * 0.96 ** round;
    for (const [a, b, wanted] of pairs) {
      const [dx, dy] = [a.x - b.x, a.y - b.y];
      const length = Math.hypot(dx, dy) || 0.01;
      const pull = (Math.min(1, heat / wanted ** 2) * (length - wanted)) / length / 2;
      [a.x, a.y, b.x, b.y] = [a.x - pull * dx, a.y - pull * dy, b.x + pull * dx, b.y + pull * dy];
    }
  }
  return points;
}

/** Turned so that its longest side runs down the page, and moved to start at zero. */
function upright(points) {
  const furthest = (from) =>
    points.toSorted((a, b) => Math.hypot(a.x - from.x, a.y - from.y) - Math.hypot(b.x - from.x, b.y - from.y)).at(-1);
  const bottom = furthest(points[0]);
  const top = furthest(bottom);
  const angle = Math.atan2(bottom.x - top.x, bottom.y - top.y);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned = points.map(({ id, x, y }) => ({ id, x: x * cos - y * sin, y: x * sin + y * cos }));
  const [left, upper] = ["x", "y"].map((axis) => Math.min(...turned.map((point) => point[axis])));
  return new Map(turned.map(({ id, x, y }) => [id, { x: x - left, y: y - upper }]));
}

/** For each group of linked nodes, a point by id, in units of one link's length. A graph always gets the same picture. */
export function place(links) {
  const apart = distances(links);
  const groups = [];
  for (const [id, reached] of apart) {
    if (!groups.some((group) => group.has(id))) groups.push(upright(settled([...reached.keys()], apart)));
  }
  return groups.sort((a, b) => b.size - a.size);
}
