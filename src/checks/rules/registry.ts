import { argumentCount } from "./builtin/argument-count.js";
import { missingExport } from "./builtin/missing-export.js";
import { syntaxError } from "./builtin/syntax-error.js";
import type { Rule } from "./rule.js";

/** Each is `builtin/<id>.ts`, with its cases in `builtin/<id>.test.ts`. */
export const rules: Rule[] = [argumentCount, missingExport, syntaxError];
