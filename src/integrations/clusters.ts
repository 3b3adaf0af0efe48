import { hashContent } from "../contract/hash.js";
import { groupBy, sortByWeights } from "../contract/lists.js";
import { maskSecrets } from "../report/secrets.js";
import { shorten } from "../report/text.js";
import { idOf } from "./matrix/types.js";
import type { Cluster } from "./result.js";
import { clusterClasses, type Ruling, type Suspect } from "./suspects.js";

const longestSignature = 500;

/** Cells are one cluster when both signature and class agree, so that a flake never hides among real failures. */
export function clustersOf(suspects: Suspect[]): Cluster[] {
  const ruled = suspects.flatMap(({ cell, signature, ruling }) =>
    ruling ? { cell, ruling, signature: ruling.mark ? `[${ruling.mark}] ${signature}` : signature } : [],
  );
  const groups = [...groupBy(ruled, ({ ruling, signature }) => `${ruling.class} ${signature}`).values()]
    .map((members) => ({ ...(members[0] as { ruling: Ruling; signature: string }), members }))
    .sort((a, b) => (a.signature < b.signature ? -1 : 1));
  return sortByWeights(groups, ({ ruling, members }) => [clusterClasses.indexOf(ruling.class), -members.length]).map(
    ({ ruling, signature, members }, index) => ({
      id: `cl-${String(index + 1).padStart(3, "0")}`,
      class: ruling.class,
      signature: displayed(maskSecrets(signature)),
      cells: members.map(({ cell }) => idOf(cell)),
      reason: ruling.reason,
    }),
  );
}

/** Two long signatures may differ only in what is cut off. */
function displayed(signature: string): string {
  if (signature.length <= longestSignature) return signature;
  return `${shorten(signature, longestSignature)} #${hashContent(signature).slice(0, 6)}`;
}
