// Each chart can be saved as it is drawn here.
for (const figure of document.querySelectorAll("figure")) {
  const drawing = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const link = document.createElement("a");
  link.className = "save";
  link.textContent = "Save as SVG";
  link.download = `${figure.querySelector("h4").textContent.replace("?", "")}.svg`;
  link.href = URL.createObjectURL(new Blob([drawing], { type: "image/svg+xml" }));
  figure.append(link);
}
