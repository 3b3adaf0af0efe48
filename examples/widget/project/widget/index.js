import { popover } from "./popover.js";
import { styles } from "./styles.js";

/** Draws the widget in `container`. Ratings are posted to `endpoint`. A `verified` site gets a badge. */
export function mount(container, { site, endpoint, verified = false }) {
  container.innerHTML = `<style>${styles}</style>
    <section class="rating" aria-label="Rating">
      <h2>How was your order?</h2>
      ${verified ? '<span class="badge" aria-hidden="true">✓</span>' : ""}
      <p>Your rating helps other people choose.</p>
      <div>${[1, 2, 3, 4, 5].map((stars) => `<button class="star" value="${stars}" aria-label="${stars} of 5">★</button>`).join("")}</div>
      <button class="help">Who sees this?</button>
      <p role="note" hidden>Only the shop.</p>
      <p role="status"></p>
    </section>`;

  for (const star of container.querySelectorAll(".star")) {
    star.addEventListener("click", async () => {
      const response = await fetch(endpoint, { method: "POST", body: JSON.stringify({ site, stars: star.value }) });
      container.querySelector("[role=status]").textContent = response.ok ? "Thank you!" : `Failed (${response.status})`;
    });
  }
  popover(container.querySelector(".help"), container.querySelector("[role=note]"));
  fetch(`/api/views?${new URLSearchParams({ site })}`, { method: "POST" });
}
