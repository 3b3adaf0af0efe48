import { posix } from "node:path";
import { decodeText } from "../repo/text.js";
import { addTo, cached, once, quickHash } from "./collections.js";
import type { FileFacts, Project } from "./languages/language.js";
import { readSource } from "./source.js";
import { partOf, type Store, type StoredFile } from "./store.js";

const needKinds = { outline: 1, path: 2, fileName: 3, anyPath: 4, manifest: 5, name: 6, shared: 7 };

/** Stands for one thing that a link depends on. Two things may collide, which only relinks a file needlessly. */
export function need(kind: keyof typeof needKinds, subject = ""): number {
  return quickHash(subject, Math.imul(needKinds[kind], 0x9e3779b1));
}

interface WatchedProject {
  project: Project;
  /** Runs `action`, and says what it consulted in the project. */
  watch<T>(action: () => T): { value: T; needs: number[] };
  /** What each value that was computed through `project.shared` consulted. */
  sharedNeeds: Map<string, number[]>;
  /** The hash of each file that was read. */
  manifests: Map<string, string>;
}

/** The repository as a language sees it. It notes what is consulted, so that a change relinks only what it affects. */
export function watchProject(dir: string, { files, otherPaths }: Pick<Store, "files" | "otherPaths">): WatchedProject {
  let consulted = new Set<number>();
  const paths = new WatchedPaths([...files.keys(), ...otherPaths].sort());
  paths.onConsult = (key) => consulted.add(key);
  const facts = new Map<string, { need: number; facts: FileFacts | undefined }>();
  const texts = new Map<string, string | undefined>();
  const sharedValues = new Map<string, { need: number; value: unknown }>();
  const sharedNeeds = new Map<string, number[]>();
  const manifests = new Map<string, string>();
  const declarers = once(() => indexNames(files));
  const declarerSets = new Map<string, Set<string>>();
  const byFileName = once(() => {
    const index = new Map<string, string[]>();
    for (const path of [...files.keys(), ...otherPaths]) addTo(index, posix.basename(path), path);
    return index;
  });

  function watch<T>(action: () => T) {
    const outer = consulted;
    consulted = new Set();
    try {
      return { value: action(), needs: [...consulted] };
    } finally {
      consulted = outer;
    }
  }

  const project: Project = {
    paths,
    facts(file) {
      const entry = cached(facts, file, () => ({ need: need("outline", file), facts: factsOf(files.get(file)) }));
      consulted.add(entry.need);
      return entry.facts;
    },
    read(file) {
      if (!paths.has(file)) return undefined;
      consulted.add(need("manifest", file));
      return cached(texts, file, () => {
        const source = readSource(dir, file);
        manifests.set(file, source.bytes ? source.hash : "");
        return source.bytes && decodeText(source.bytes)?.text;
      });
    },
    pathsNamed(fileName) {
      consulted.add(need("fileName", fileName));
      return byFileName().get(fileName) ?? [];
    },
    declaring(name) {
      consulted.add(need("name", name));
      return cached(declarerSets, name, () => new Set(declarers().get(name)));
    },
    shared<T>(key: string, compute: () => T) {
      const entry = cached(sharedValues, key, () => {
        const { value, needs } = watch(compute);
        sharedNeeds.set(key, needs);
        return { need: need("shared", key), value };
      });
      consulted.add(entry.need);
      return entry.value as T;
    },
  };
  return { project, watch, sharedNeeds, manifests };
}

function factsOf(file: StoredFile | undefined): FileFacts | undefined {
  const symbols = partOf(file, "symbols");
  return symbols && { symbols, detail: partOf(file, "detail") };
}

/** From a symbol's name to the files that have one. */
export function indexNames(files: Store["files"]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const file of files.values()) for (const name of partOf(file, "names") ?? []) addTo(index, name, file.path);
  return index;
}

class WatchedPaths extends Set<string> {
  onConsult?: (key: number) => void;

  override has(path: string) {
    this.onConsult?.(need("path", path));
    return super.has(path);
  }
  override values() {
    this.onConsult?.(need("anyPath"));
    return super.values();
  }
  override keys() {
    return this.values();
  }
  override [Symbol.iterator]() {
    return this.values();
  }
  override forEach(visit: (value: string, key: string, set: Set<string>) => void) {
    for (const path of this) visit(path, path, this);
  }
}
