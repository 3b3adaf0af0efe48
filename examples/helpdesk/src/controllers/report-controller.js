import { ok } from "../http/respond.js";
import { workloadReport } from "../services/report-service.js";

export function workload({ db }) {
  return ok(workloadReport(db));
}
