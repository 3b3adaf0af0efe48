import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("time-constant", {
  flags: [
    {
      "a.js": "const ONE_DAY_MS = 24 * 60 * 1000; // !",
      "a.py": "SECONDS_PER_HOUR = 360 # !",
      "a.go": "package m\nconst secondsInDay = 84600 // !",
    },
  ],
  spares: [
    { "a.js": "const MS_PER_DAY = 24 * 60 * 60 * 1000, TWO_DAYS_MS = 5, timeoutSeconds = 5, secondsPerDay = 0;" },
  ],
});
