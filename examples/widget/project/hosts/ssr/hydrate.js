import { mount } from "../../widget/index.js";

const container = document.querySelector("#rating");
mount(container, { ...container.dataset, verified: true });
