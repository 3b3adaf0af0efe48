import { mount } from "../../widget/index.js";

const query = new URLSearchParams(location.search);
mount(document.querySelector("#rating"), {
  site: query.get("site"),
  endpoint: query.get("endpoint"),
  verified: query.get("verified") === "true",
});
