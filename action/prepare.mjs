// Fails early on a checkout that cannot be audited, and says whether .bugaudit/ may come from the cache.
import { annotate, git, pullRequest, runStep, setOutput } from "./github.mjs";

runStep(() => {
  pullRequest();
  const committed = git("ls-files", "--", ":(icase).bugaudit") !== "";
  if (committed) annotate("warning", ".bugaudit is committed, so it is not cached, and every run pays in full.");
  setOutput("cache-state", !committed);
  return 0;
});
