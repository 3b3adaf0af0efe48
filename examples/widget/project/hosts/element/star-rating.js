import { mount } from "../../widget/index.js";

class StarRating extends HTMLElement {
  connectedCallback() {
    mount(this.shadowRoot ?? this.attachShadow({ mode: "open" }), {
      site: this.getAttribute("site"),
      endpoint: this.getAttribute("endpoint"),
      verified: this.hasAttribute("verified"),
    });
  }
}

customElements.define("star-rating", StarRating);
