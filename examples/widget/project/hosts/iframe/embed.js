function embed(container, options) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(options)) query.set(name, value);
  const frame = Object.assign(document.createElement("iframe"), { title: "Rating", width: 380, height: 230 });
  frame.src = `frame.html?${query}`;
  container.append(frame);
}

embed(document.querySelector("#rating"), { site: "iframe", endpoint: "/api/ratings", verified: true });
