// The headline figures as an SVG: a bar with its interval for each arm that ran on all the small, or all the large, targets.
const panels = { found: "Known bugs found", ofAllReal: "Share of all real bugs found", worth: "Findings worth fixing" };
const size = { labels: 235, bar: 170, gap: 50, row: 24, top: 34, heading: 32 };
const colours = { plain: "#8c959f", other: "#cf222e" };

export function chart({ groups }) {
  const left = (column) => size.labels + column * (size.bar + size.gap);
  const parts = Object.values(panels).map((title, column) => text(left(column), 22, title, 'font-weight="600"'));
  let y = size.top;
  for (const { name, rows } of groups.filter((group) => !group.name.includes("held out"))) {
    parts.push(text(12, y + 16, `${name} codebases`, 'font-weight="600"'));
    y += size.row;
    for (const row of rows.filter(({ arm, targets }) => arm !== "no-model" && targets === rows[0].targets)) {
      parts.push(text(12, y + 15, row.title));
      for (const [column, figure] of Object.keys(panels).entries())
        parts.push(bar(left(column), y, row[figure], colours[row.arm] ?? colours.other));
      y += size.row;
    }
    y += size.heading - size.row;
  }
  const [width, height] = [left(Object.keys(panels).length), y + 26];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="system-ui, sans-serif" font-size="13" role="img">
<title>redhanded beside a plain prompt</title>
<rect width="${width}" height="${height}" fill="#fff"/>
${parts.join("\n")}
${text(12, height - 10, "Model-labelled. The lines are 95% intervals.", 'font-size="11"')}
</svg>
`;
}

function bar(x, y, share, colour) {
  if (!share) return "";
  const at = (value) => Math.round(value * size.bar);
  return [
    `<rect x="${x}" y="${y + 3}" width="${size.bar}" height="16" fill="#f0f2f4"/>`,
    `<rect x="${x}" y="${y + 3}" width="${at(share.value)}" height="16" fill="${colour}"/>`,
    `<path d="M${x + at(share.low)} ${y + 11}H${x + at(share.high)}" stroke="#1f2328" stroke-width="1.5"/>`,
    text(x + size.bar + 6, y + 15, `${Math.round(share.value * 100)}%`),
  ].join("");
}

function text(x, y, content, attributes = "") {
  return `<text x="${x}" y="${y}" fill="#1f2328" ${attributes}>${content}</text>`;
}
