import { beforeAll, expect, test } from "vitest";
import { graphQueries } from "../../src/graph/queries.js";
import type { Graph } from "../../src/graph/types.js";
import { graphOf } from "./support.js";

let graph: Graph;
beforeAll(async () => {
  graph = await graphOf({
    "a.py": "class Base:\n  def __init__(self): pass\nclass Sub(Base):\n  def __init__(self): pass\ndef make(): Base()",
    "type.go": "package a\ntype Store struct{}\nfunc write() {}",
    "method.go": "package a\nfunc (s Store) Save() { write() }",
    "shape.h": "class Shape { virtual void draw() = 0; };\nclass Disc : Shape { void draw(); };",
    "disc.cpp": '#include "shape.h"\nvoid Disc::draw() {}\nvoid paint(Shape& shape) { shape.draw(); }',
    "statics.ts": "class A { static build() {} }\nclass B extends A { static build() {} }\nA.build();",
    "twins.ts":
      "class Top { run() {} }\nnamespace X { class Job extends Top {} }\nnamespace Y { class Job { run() {} } }\nnew Top().run();",
    "far.js": "class Far { turn() {} }\nfunction spin() { new Far().turn(); }",
    "near.js": "class Near extends Far { turn() {} }",
    "lib.ts": "export function lib() {}",
    "lib.test.ts": 'import "./lib";',
    "user.ts": 'import "./lib";',
    "user.test.ts": 'import "./user";',
  });
});

test.each([
  ["callers", { symbol: "Base" }, ["  a.py:5  make calls Base.__init__"]],
  ["callers", { symbol: "Sub.__init__" }, []],
  ["callers", { symbol: "B.build" }, []],
  ["callers", { symbol: "Job.run" }, []],
  ["callers", { symbol: "disc.cpp#Disc.draw" }, ["  disc.cpp:3  paint calls Shape.draw"]],
  ["callers", { symbol: "Near.turn" }, ["  far.js:2  spin calls Far.turn  (guess)"]],
  ["callees", { symbol: "Store" }, ["  method.go:2  type.go#write"]],
  ["path", { from: "make", to: "Base" }, ["  a.py:5  make calls a.py#Base.__init__"]],
  [
    "path",
    { from: "Far.turn", to: "Near.turn" },
    ["  near.js:1  Far.turn is overridden by near.js#Near.turn  (guess)"],
  ],
])("%s %j", (name, input, lines) => {
  const query = graphQueries.find((each) => each.name === name);
  expect(query.lines(query.run(graph, input)).slice(1)).toEqual(lines);
});

test("the search for tests ends when it has enough", () => {
  expect(graph.testsFor(["lib.ts"], 1)).toEqual([{ file: "lib.test.ts", distance: 1 }]);
  expect(graph.testsFor(["lib.ts"])).toHaveLength(2);
});
