import type { Claim, Place } from "../../contract/finding.js";
import { hashOf } from "../../contract/hash.js";
import { chunk, groupBy, sum, unique } from "../../contract/lists.js";
import type { Subject } from "../../jobs/asker.js";
import { section } from "../../jobs/prompt.js";
import type { Scene } from "../scene.js";
import { around, joinPlaces } from "../source.js";
import { alreadyFound, labelFor, type Pass } from "./pass.js";

const longestFunctionShown = 120;

/** Some places from around the repository that one hunter should see side by side, and why. */
export interface Exhibit extends Subject {
  caption: string;
  places: Place[];
  size: number;
}

export function exhibit({ source, jobSize }: Scene, caption: string, wanted: Place[]): Exhibit {
  const places = joinPlaces(chunk(wanted, jobSize, (place) => source.sizeOf(place))[0] ?? []);
  const key = hashOf(caption, places, source.hashes(places.map(({ file }) => file)));
  return { key, caption, places, size: caption.length + sum(places, (place) => source.sizeOf(place)) };
}

export function exhibitPass(
  { source, jobSize }: Scene,
  name: string,
  exhibits: Exhibit[],
  found?: Claim[],
): Pass<Exhibit> {
  const foundIn = groupBy(found ?? [], ({ file }) => file);
  return {
    name,
    subjects: exhibits,
    pack: (open) => chunk(open, jobSize, ({ size }) => size),
    draft(batch) {
      const places = joinPlaces(batch.flatMap((shown) => shown.places));
      const files = unique(places.map(({ file }) => file));
      return {
        label: labelFor(name, files),
        files: source.hashes(files),
        sections: [
          section("What to compare", ...batch.map(({ caption }, index) => `${index + 1}. ${caption}`)),
          found ? alreadyFound(files.flatMap((file) => foundIn.get(file) ?? [])) : "",
          section("The code", ...places.map((place) => source.show(place))),
        ],
      };
    },
  };
}

/** The function that holds a place, with its doc comment; or some lines around it, where that is none or too long. */
export function enclosing({ graph }: Scene, place: Place, margin: number): Place {
  const [outermost] = graph
    .symbols(place.file)
    .filter(({ kind }) => kind === "function" || kind === "method")
    .filter(
      ({ startLine, endLine }) =>
        startLine <= place.startLine && place.endLine <= endLine && endLine - startLine < longestFunctionShown,
    )
    .sort((a, b) => a.startLine - b.startLine);
  if (!outermost) return around(place, margin);
  return { file: place.file, startLine: outermost.docLine ?? outermost.startLine, endLine: outermost.endLine };
}

export function nameSites(sites: { file: string; line: number }[]): string {
  return sites.map(({ file, line }) => `${file}:${line}`).join(", ");
}
