import { mount } from "../../widget/index.js";

mount(document.querySelector("#rating"), { site: "plain", endpoint: "/api/ratings", verified: true });
