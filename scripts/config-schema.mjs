// Writes redhanded.schema.json from the config's validator. Run it after a build; a test fails when the two differ.
import { writeFileSync } from "node:fs";
import { z } from "zod";
import { configSchema } from "../dist/contract/config.js";

const schema = { title: "redhanded.config.json", ...z.toJSONSchema(configSchema, { target: "draft-7", io: "input" }) };
writeFileSync(new URL("../redhanded.schema.json", import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
