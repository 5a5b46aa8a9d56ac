/** @typedef {{color: number, material: number}} Paint An sRGB colour, and a material of scene.wgsl. */
/** @typedef {{vertices: number[], indices: number[]}} Triangles */

const [GROUND, WOOD, ROCK, PLAIN, TILES, LEAF] = [0, 1, 2, 3, 4, 5];
const SPHERE_RADIUS_M = 4;

/** @type {(first: number, columns: number, rows: number, indices?: number[]) => number[]} */
function lattice(first, columns, rows, indices = []) {
  for (let cell = 0; cell < columns * rows; cell++) {
    const corner = first + cell + Math.floor(cell / columns);
    const below = corner + columns + 1;
    indices.push(corner, below, below + 1, corner, below + 1, corner + 1);
  }
  return indices;
}

/**
 * A square lattice whose cells are `cell` wide for `even` rings, and then grow by `growth` a ring.
 * @type {(column: number, row: number, cell: number, even: number, growth: number) => Vector} x, z and the cell's size.
 */
function graded(column, row, cell, even, growth) {
  const ring = Math.max(Math.abs(column), Math.abs(row), 1);
  const swell = Math.exp(growth * Math.max(ring - even, 0));
  const stretch = (cell * (Math.min(ring, even) + (swell - 1) / growth)) / ring;
  return [column * stretch, row * stretch, cell * swell];
}

/** @type {(geometry: string, sizeM: number, distanceM: number) => Triangles} Each vertex has every attribute, in order. */
function waterMesh(geometry, sizeM, distanceM) {
  const sheet = (columns, rows, vertex) => {
    const vertices = [];
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++) vertices.push(...vertex(column, row));
    }
    return { vertices, indices: lattice(0, columns, rows) };
  };
  if (geometry === "flat") return sheet(1, 1, (column, row) => [(column - 0.5) * sizeM, 0, (row - 0.5) * sizeM, 0]);
  if (geometry === "plane") {
    const [rings, skirt, cell] = [218, 8, clamp(distanceM / 110, 0.05, 0.4)];
    return sheet(2 * rings, 2 * rings, (column, row) => {
      const [x, z, size] = graded(column - rings, row - rings, cell, 84, 0.064);
      // The last few rings rush out to the horizon.
      const stretch = 4 ** Math.max(Math.max(Math.abs(column - rings), Math.abs(row - rings)) - (rings - skirt), 0);
      return [x * stretch, 0, z * stretch, size * stretch];
    });
  }
  const rows = 96;
  return sheet(2 * rows, rows, (column, row) => {
    const [u, v, half] = [column / (2 * rows), row / rows, Math.PI * SPHERE_RADIUS_M];
    const normal = onSphere(fract(u) + 0.5, v);
    const east = cross([0, 1, 0], onSphere(u + 0.5, 0.5));
    const perU = add([0, 0, 0], east, 2 * half * Math.max(Math.sin(Math.PI * v), 0.01));
    const perV = add([0, 0, 0], cross(east, normal), half);
    return [...add([0, 0, 0], normal, SPHERE_RADIUS_M), half / rows, ...normal, u, v, ...perU, ...perV, 1, 1, 1, 1];
  });
}

/** Everything opaque. A vertex is a position, a normal, a linear colour, a material and a rider. */
class Mesh {
  /** @type {number[]} */ vertices = [];
  /** @type {number[]} */ indices = [];
  /** The floater that new shapes belong to, counted from 1. */
  rider = 0;

  /** @type {(columns: number, rows: number, paint: Paint, point: (u: number, v: number) => Vector) => void} */
  sheet(columns, rows, paint, point) {
    const color = [16, 8, 0].map((shift) => linearFromSrgb(((paint.color >> shift) & 255) / 255));
    const points = Array.from({ length: (columns + 1) * (rows + 1) }, (_, i) =>
      point((i % (columns + 1)) / columns, Math.floor(i / (columns + 1)) / rows));
    const at = (column, row) => points[clamp(row, 0, rows) * (columns + 1) + clamp(column, 0, columns)];
    lattice(this.vertices.length / 11, columns, rows, this.indices);
    points.forEach((position, i) => {
      const [column, row] = [i % (columns + 1), Math.floor(i / (columns + 1))];
      // One row in from the edge, where a pole still has a width.
      const inner = rows > 1 ? clamp(row, 1, rows - 1) : row;
      const along = add(at(column + 1, inner), at(column - 1, inner), -1);
      const down = add(at(column, row + 1), at(column, row - 1), -1);
      this.vertices.push(...position, ...normalize(cross(down, along)), ...color, paint.material, this.rider);
    });
  }

  /** @type {(centre: Vector, half: Vector, paint: Paint) => void} */
  box(centre, half, paint) {
    for (let face = 0; face < 6; face++) {
      this.sheet(1, 1, paint, (u, v) => {
        const corner = [face < 3 ? 1 : -1, 2 * u - 1, 2 * v - 1];
        return centre.map((middle, axis) => middle + half[axis] * corner[(axis + face) % 3]);
      });
    }
  }

  /** @type {(foot: Vector, profile: Vector[], paint: Paint, sides?: number) => void} Each point is a radius and a height. */
  lathe(foot, profile, paint, sides = 16) {
    profile.slice(1).forEach((end, i) => this.sheet(sides, 1, paint, (u, v) => {
      const [radius, height] = v ? end : profile[i];
      return add(foot, [(radius + 1e-4) * Math.sin(TAU * u), height, (radius + 1e-4) * Math.cos(TAU * u)]);
    }));
  }

  /** @type {(centre: Vector, radius: number, squash: number, paint: Paint, detail?: number) => void} */
  lump(centre, radius, squash, paint, detail = 12) {
    this.sheet(2 * detail, detail, paint, (u, v) => {
      const [x, y, z] = onSphere(u, v);
      const bulge = noise(1.3 * x + 0.9 * y + centre[0], 1.3 * z - 0.8 * y + centre[2]);
      return add(centre, [x, y * squash, z], radius * (1 + 0.24 * bulge));
    });
  }

  /** @type {(x: number, z: number, top: number, radius?: number) => void} */
  post(x, z, top, radius = 0.16) {
    const profile = [[0, top], [0.85 * radius, top], [radius, top - 0.04], [radius, -12]];
    this.lathe([x, 0, z], profile, { color: 0x7a5a3e, material: WOOD });
  }

  /** @type {(from: number, to: number, z: number, top: number) => void} It runs along x. */
  jetty(from, to, z, top) {
    for (let x = from, i = 0; x < to; x += 0.26, i++) {
      const color = [0xa98a66, 0x9a7c5a, 0xb49672][Math.floor(3 * random(i, 1))];
      this.box([x, top, z + 0.05 * random(i, 2)], [0.12, 0.025, 0.9], { color, material: WOOD });
    }
    for (const side of [-0.75, 0.75]) {
      this.box([(from + to) / 2, top - 0.11, z + side], [(to - from) / 2, 0.08, 0.05], { color: 0x6b4f36, material: WOOD });
      for (let x = to - 0.3; x > from; x -= 2.4) this.post(x, z + 1.2 * side, top + 0.45, 0.11);
    }
  }

  /** @type {(foot: Vector, height: number, seed: number) => void} */
  palm(foot, height, seed) {
    const lean = 0.1 + 0.25 * random(seed, 3);
    const trunk = (t) => add(foot, [lean * t * t, t, 0.05 * t * t], height);
    this.sheet(6, 8, { color: 0x85705a, material: WOOD }, (u, v) => add(trunk(1 - v), onSphere(u, 0.5), 0.1 + 0.09 * v));
    for (let frond = 0; frond < 15; frond++) {
      const [out, lift] = [onSphere(frond * 0.382 + seed, 0.5), lerp(-0.1, 1.2, frond / 15)];
      const rib = (t) => add(add(trunk(1), out, 2.8 * t), [0, 2.4 * t * lift - 2 * t * t, 0]);
      const paint = { color: frond % 2 ? 0x4f7a2c : 0x66893a, material: LEAF };
      for (let leaflet = 0; leaflet < 24; leaflet++) {
        const t = (1 + (leaflet >> 1)) / 13;
        const reach = add(add([0, -0.55, 0], out, 0.4), cross(out, [0, 1, 0]), leaflet % 2 ? 1 : -1);
        const length = 0.62 * Math.sin(Math.PI * lerp(0.15, 0.95, t));
        this.sheet(1, 1, paint, (u, v) => add(rib(t + (u - 0.5) * lerp(0.085, 0.01, v)), reach, v * length));
      }
    }
  }

  /** @type {(foot: Vector, height: number, seed: number) => void} */
  pine(foot, height, seed) {
    const tiers = [1, 2, 3, 4].flatMap((tier) => [0.055, 0.028].map((flare) => [flare * (tier + 0.4) * height, height * (1 - 0.22 * tier)]));
    const color = [0x2c4a2a, 0x35562e, 0x27412c][seed % 3];
    this.lathe(foot, [[0, height], ...tiers.slice(0, -1), [0.02 * height, 0.14 * height], [0.02 * height, -1]], { color, material: LEAF }, 7);
  }

  /** @type {(count: number, reachM: number, ground: (x: number, z: number) => number, place: (foot: Vector, seed: number) => unknown) => void} */
  scatter(count, reachM, ground, place) {
    for (let seed = 0; seed < count; seed++) {
      const [x, z] = [5, 6].map((axis) => reachM * (2 * random(seed + count, axis) - 1));
      place([x, ground(x, z), z], seed);
    }
  }

  /** @type {(ground: (x: number, z: number) => number, sand: number) => void} */
  terrain(ground, sand) {
    const rings = 120;
    this.sheet(2 * rings, 2 * rings, { color: sand, material: GROUND }, (u, v) => {
      const [x, z] = graded((2 * u - 1) * rings, (2 * v - 1) * rings, 0.5, 30, 0.06);
      return [x, ground(x, z), z];
    });
  }
}

/** @type {Paint} */
const GRANITE = { color: 0x91887c, material: ROCK };

/** @type {Record<string, (mesh: Mesh, sizeM: number) => void>} The places, by the name of the graph's scene. */
const PLACES = {
  sea(mesh) {
    for (const [x, z, top] of [[-9, -12, 3.4], [-9.7, -11.2, 1.9], [-10.2, -11.9, 1.5]]) mesh.post(x, z, top, 0.24);
    mesh.lathe([-9, 0, -12], [[0, 3.42], [0.25, 3.42], [0.25, 0.8]], { color: 0xe03020, material: PLAIN });
  },

  shore(mesh) {
    const ground = (x, z) => {
      const inland = Math.min(Math.hypot(x - 70, z + 25) - 80.6, 0.8 * (z + 72) - 0.6 * x) + 0.6 * noise(x / 9, z / 9);
      const island = ramp(420, 40, Math.hypot(x - 800, z + 1300)) * (125 + 45 * noise(x / 190, z / 190));
      if (inland < 0) return Math.max(0.16 * inland - 1.1 * ramp(-2, -9, inland) * (1 + 0.15 * noise(x / 4, z / 4)), -26) + island;
      const hills = ramp(10, 150, inland) * (30 + 14 * noise(x / 110, z / 110));
      return 0.11 * Math.min(inland, 30) + ramp(2, 9, inland) * (0.8 + 0.3 * noise(x / 5, z / 5)) + hills;
    };
    mesh.terrain(ground, 0xdcc79c);
    mesh.jetty(-14, -0.5, -8, 1.15);
    for (const [x, z, top] of [[-2.6, 2.4, 1.25], [-2.05, 1.9, 0.85], [4.2, -6.5, 1.6], [7.6, 1.2, 1.2]]) mesh.post(x, z, top);
    for (const [x, z, radius] of [[-5.6, 3.2, 0.8], [-4.6, 4.1, 0.42], [-6.6, 2.2, 0.5], [-8, -17, 1.3], [-6.2, -19, 0.9]]) {
      mesh.lump([x, ground(x, z) + 0.4 * radius, z], radius, 0.75, GRANITE);
    }
    mesh.scatter(160, 20, ground, (foot, seed) => foot[1] < 0.9 && mesh.lump(foot, 0.06 + 0.25 * random(seed, 7) ** 3, 0.7, GRANITE, 4));
    [[-13.2, -12.5], [-15, -15], [-14, -25], [-12.5, -1.5]].forEach(([x, z], seed) => mesh.palm([x, ground(x, z), z], 6.2 + 0.4 * seed, seed));
    mesh.scatter(420, 75, ground, (foot, seed) => foot[1] > 1.3 && foot[1] < 3.6 && mesh.palm(foot, 5.5 + 4 * random(seed, 8), seed));
    mesh.scatter(1500, 75, ground, (foot, seed) => foot[1] > 1.9 && foot[1] < 6 &&
      mesh.lump(foot, 0.7 + 0.4 * foot[1] * random(seed, 9), 0.8, { color: seed % 2 ? 0x3f642c : 0x527436, material: LEAF }, 6));
  },

  lake(mesh) {
    const ground = (x, z) => {
      const inland = Math.hypot(x / 1.2 - 22, z + 34) - 52 + 5 * noise(x / 30, z / 30);
      if (inland < 0) return Math.max(0.17 * inland, -9) + 0.1 * noise(x / 3, z / 3);
      const peaks = ramp(120, 900, inland) * (250 - 170 * Math.abs(noise(x / 520, z / 520, 4)));
      return 0.13 * Math.min(inland, 90) + peaks;
    };
    mesh.terrain(ground, 0x9a8f74);
    mesh.jetty(-20, -3.5, -4, 0.6);
    for (const [x, z, top] of [[-1.6, 2.4, 1], [5.5, -6, 1.3]]) mesh.post(x, z, top, 0.13);
    mesh.scatter(2600, 150, ground, (foot, seed) => foot[1] > 0.6 && foot[2] < 10 && mesh.pine(foot, 7 + 6 * random(seed, 8), seed));
    mesh.scatter(900, 90, ground, (foot, seed) => Math.abs(foot[1]) < 0.5 && mesh.lump(foot, 0.3 + random(seed, 7) ** 3, 0.7, GRANITE, 6));
  },

  river(mesh) {
    const ground = (x, z) => {
      const inland = Math.abs(x - 14 * ramp(-25, -110, z)) - 5.5 + 0.6 * noise(x / 5, z / 5);
      const hills = ramp(10, 160, inland) * (34 + 16 * noise(x / 90, z / 90));
      return -1.3 * ramp(0.9, -4, inland) + 0.1 + 1.7 * ramp(0, 6, inland) + 0.08 * noise(x, z) + hills;
    };
    mesh.terrain(ground, 0x9a8f74);
    mesh.post(-2.6, 2.4, 1.1);
    mesh.scatter(520, 36, ground, (foot, seed) => foot[1] < 0.9 && mesh.lump(foot, 0.2 + random(seed, 7) ** 2, 0.8, GRANITE, 8));
    mesh.scatter(1700, 130, ground, (foot, seed) => foot[1] > 1.6 && foot[2] < 6 && mesh.pine(foot, 6 + 6 * random(seed, 8), seed));
  },

  pool(mesh) {
    const [tiles, deck] = [{ color: 0xbfe3ea, material: TILES }, { color: 0xb9ad98, material: ROCK }];
    mesh.box([0, -2.3, 0], [4, 0.5, 6], tiles);
    for (const side of [-1, 1]) {
      mesh.box([side * 4.5, -1, 0], [0.5, 1.1, 7], tiles);
      mesh.box([0, -1, side * 6.5], [4, 1.1, 0.5], tiles);
      mesh.box([side * 6, 0.15, 0], [2.05, 0.05, 10], deck);
      mesh.box([0, 0.15, side * 8], [3.95, 0.05, 2.05], deck);
      mesh.box([side * 2008, 0.1, 0], [2000, 0.05, 4000], { color: 0x5f7f3a, material: LEAF });
      mesh.box([0, 0.1, side * 2010], [8, 0.05, 2000], { color: 0x5f7f3a, material: LEAF });
      mesh.lathe([-3.8, 0, -2 + 0.3 * side], [[0, 1], [0.03, 1], [0.03, -1.8]], { color: 0xd8dde0, material: PLAIN });
    }
    for (let i = 0; i < 26; i++) {
      const foot = i < 13 ? [-10, 0.4, 2 * i - 12] : [2 * i - 36, 0.4, -12];
      mesh.lump(foot, 1.3, 1, { color: 0x3f642c, material: LEAF }, 8);
      if (i % 4 === 1) mesh.palm(add(foot, [-1, -0.4, -1]), 5 + 2 * random(i, 8), i);
    }
  },

  sphere(mesh) {
    mesh.sheet(128, 64, { color: 0xb9a880, material: ROCK }, (u, v) => {
      const [x, y, z] = onSphere(u, v);
      const height = 0.55 * (noise(1.7 * x + 9, 1.7 * y + z, 4) + noise(1.7 * z, 1.7 * y - x + 4, 4)) - 0.6;
      return add([0, 0, 0], [x, y, z], SPHERE_RADIUS_M + height);
    });
  },

  flat(mesh, sizeM) {
    mesh.sheet(1, 1, { color: 0xdcc79c, material: GROUND }, (u, v) => [(2 * u - 1) * sizeM, 2 - 8 * v, (2 * v - 1) * sizeM]);
  },
};

/** @type {Record<string, (mesh: Mesh) => number>} Each builds itself round its waterline, and returns half its length. */
const FLOATERS = {
  crate(mesh) {
    mesh.box([0, 0.08, 0], [0.47, 0.47, 0.47], { color: 0xb98c55, material: WOOD });
    for (let edge = 0; edge < 12; edge++) {
      const turned = (values) => values.map((_, axis) => values[(axis + (edge >> 2)) % 3]);
      const middle = turned([0, edge & 1 ? 0.44 : -0.44, edge & 2 ? 0.44 : -0.44]);
      mesh.box(add(middle, [0, 0.08, 0]), turned([0.499, 0.06, 0.06]), { color: 0x8a6238, material: WOOD });
    }
    return 0.5;
  },

  buoy(mesh) {
    const [red, white] = [0xd2402e, 0xf0ece2].map((color) => ({ color, material: PLAIN }));
    mesh.lathe([0, 0, 0], [[0.24, 0.33], [0.44, 0.3], [0.5, 0.2], [0.5, -0.15], [0, -0.45]], red, 24);
    mesh.lathe([0, 0, 0], [[0.16, 0.8], [0.24, 0.33]], white);
    mesh.lathe([0, 0, 0], [[0, 1.5], [0.12, 1.36], [0.12, 1.22], [0.08, 1.2], [0.16, 0.8]], red);
    return 0.5;
  },

  ball(mesh) {
    for (let gore = 0; gore < 6; gore++) {
      const paint = { color: [0xf2efe6, 0xe04a35, 0xf2efe6, 0x2f7fd0, 0xf2efe6, 0xf3c233][gore], material: PLAIN };
      mesh.sheet(6, 16, paint, (u, v) => add([0, 0.2, 0], onSphere((gore + u) / 6, v), 0.35));
    }
    return 0.35;
  },

  boat(mesh) {
    // `across` runs from -1 at one gunwale, through the keel, to 1; `along` from the bow to the stern.
    const hull = (across, along) => {
      const beam = 0.7 * Math.sin(Math.PI * 0.68 * along ** 0.75) + 0.005;
      const [sheer, turn] = [0.42 + 0.2 * (1 - along) ** 3, (across * Math.PI) / 2];
      const depth = Math.cos(turn) ** 0.7 || 0;
      return [beam * Math.sin(turn), lerp(sheer, -0.2, depth), 3.4 * along - 1.7 + 0.35 * depth * (1 - along) ** 4];
    };
    const [white, blue, wood] = [{ color: 0xf0ece2, material: PLAIN }, { color: 0x27608f, material: PLAIN }, { color: 0xb08654, material: WOOD }];
    mesh.sheet(16, 20, white, (u, v) => hull(lerp(-0.94, 0.94, u), v));
    for (const side of [-1, 1]) mesh.sheet(1, 20, blue, (u, v) => hull(side * lerp(0.94, 1, u), v));
    mesh.sheet(16, 1, white, (u, v) => (v ? hull(2 * u - 1, 1) : [hull(2 * u - 1, 1)[0], 0.42, 1.7]));
    // A deck above the waterline keeps the sea from showing inside.
    mesh.sheet(1, 20, wood, (u, v) => hull(u ? 0.95 : -0.95, v));
    for (const z of [-0.2, 0.9]) mesh.box([0, 0.38, z], [0.62, 0.02, 0.13], { color: 0x8a6238, material: WOOD });
    return 1.3;
  },
};

/** @type {(scene: Scene, sizeM: number) => Triangles & {riders: number[]}} `riders` holds a `Rider` for each object. */
function scenery(scene, sizeM) {
  const mesh = new Mesh();
  PLACES[scene.name](mesh, sizeM);
  const riders = [...IDENTITY, 0, 0, 0, 0];
  for (const { shape, at, yaw_deg = 0 } of scene.floaters) {
    mesh.rider++;
    const half = FLOATERS[shape](mesh);
    riders.push(...IDENTITY, ...at, half * Math.sin(radians(yaw_deg)), half * Math.cos(radians(yaw_deg)));
  }
  return { vertices: mesh.vertices, indices: mesh.indices, riders };
}
