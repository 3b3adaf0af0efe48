import { appendAfterLength } from "./builtin/append-after-length.js";
import { argumentCount } from "./builtin/argument-count.js";
import { asyncCallback } from "./builtin/async-callback.js";
import { bareDuration } from "./builtin/bare-duration.js";
import { booleanComparator } from "./builtin/boolean-comparator.js";
import { caseMismatch } from "./builtin/case-mismatch.js";
import { constantAlternative } from "./builtin/constant-alternative.js";
import { discardedResult } from "./builtin/discarded-result.js";
import { documentedParameter } from "./builtin/documented-parameter.js";
import { droppedPromise } from "./builtin/dropped-promise.js";
import { errorNotThrown } from "./builtin/error-not-thrown.js";
import { identicalOperands } from "./builtin/identical-operands.js";
import { impossibleCondition } from "./builtin/impossible-condition.js";
import { inPlaceResult } from "./builtin/in-place-result.js";
import { indexPastEnd } from "./builtin/index-past-end.js";
import { invertedClamp } from "./builtin/inverted-clamp.js";
import { invertedNullCheck } from "./builtin/inverted-null-check.js";
import { listenerNeverRemoved } from "./builtin/listener-never-removed.js";
import { lockLeftHeld } from "./builtin/lock-left-held.js";
import { lostExports } from "./builtin/lost-exports.js";
import { methodNotCalled } from "./builtin/method-not-called.js";
import { missingExport } from "./builtin/missing-export.js";
import { missingModule } from "./builtin/missing-module.js";
import { misspeltMember } from "./builtin/misspelt-member.js";
import { nearMissString } from "./builtin/near-miss-string.js";
import { nilErrorReturned } from "./builtin/nil-error-returned.js";
import { numbersSortedAsText } from "./builtin/numbers-sorted-as-text.js";
import { placeholderInPlainString } from "./builtin/placeholder-in-plain-string.js";
import { promiseAsValue } from "./builtin/promise-as-value.js";
import { roundingAfterDivision } from "./builtin/rounding-after-division.js";
import { secondsOfDifference } from "./builtin/seconds-of-difference.js";
import { swappedArguments } from "./builtin/swapped-arguments.js";
import { syntaxError } from "./builtin/syntax-error.js";
import { timeConstant } from "./builtin/time-constant.js";
import { timeLayout } from "./builtin/time-layout.js";
import { trimAsPrefix } from "./builtin/trim-as-prefix.js";
import { unknownArgument } from "./builtin/unknown-argument.js";
import { unpackCount } from "./builtin/unpack-count.js";
import { voidResult } from "./builtin/void-result.js";
import { writeToCopy } from "./builtin/write-to-copy.js";
import { wrongErrorChecked } from "./builtin/wrong-error-checked.js";
import { wrongLoopVariable } from "./builtin/wrong-loop-variable.js";
import { xorAsPower } from "./builtin/xor-as-power.js";
import { zeroBasedMonth } from "./builtin/zero-based-month.js";
import type { Rule } from "./rule.js";

/** Each is `builtin/<id>.ts`, with its cases in `builtin/<id>.test.ts`. */
export const rules: Rule[] = [
  appendAfterLength,
  argumentCount,
  asyncCallback,
  bareDuration,
  booleanComparator,
  caseMismatch,
  constantAlternative,
  discardedResult,
  documentedParameter,
  droppedPromise,
  errorNotThrown,
  identicalOperands,
  impossibleCondition,
  inPlaceResult,
  indexPastEnd,
  invertedClamp,
  invertedNullCheck,
  listenerNeverRemoved,
  lockLeftHeld,
  lostExports,
  methodNotCalled,
  missingExport,
  missingModule,
  misspeltMember,
  nearMissString,
  nilErrorReturned,
  numbersSortedAsText,
  placeholderInPlainString,
  promiseAsValue,
  roundingAfterDivision,
  secondsOfDifference,
  swappedArguments,
  syntaxError,
  timeConstant,
  timeLayout,
  trimAsPrefix,
  unknownArgument,
  unpackCount,
  voidResult,
  writeToCopy,
  wrongErrorChecked,
  wrongLoopVariable,
  xorAsPower,
  zeroBasedMonth,
];
