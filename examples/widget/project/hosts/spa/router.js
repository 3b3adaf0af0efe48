import { mount } from "../../widget/index.js";

const views = {
  "": (root) => mount(root, { site: "spa", endpoint: "/api/ratings", verified: true }),
  "#about": (root) => root.append("A shop."),
};

function show() {
  const view = document.createElement("div");
  document.querySelector("main").replaceChildren(view);
  (views[location.hash] ?? views[""])(view.attachShadow({ mode: "open" }));
}

addEventListener("hashchange", show);
show();
