// What the robot will do with an object, and why, in plain words.

const BY_TEST = {
  "marked never to be grasped": ["never grasp", () => "It is most like something that was marked never to be grasped."],
  "its class cannot be told from a ban": ["like a ban", (label) => `It looks like ${label}, which cannot be told from something that is never to be grasped.`],
  "outside the region": ["outside", () => "It does not lie within the region that is set."],
  "level with the table": ["flat", (label) => `It looks like ${label}, but is as flat as a picture.`],
  "no height from depth": ["no depth", (label) => `It may be ${label}, but the camera cannot measure its height.`],
};
const BY_REASON = {
  unknown: ["unknown", () => "It is not enough like anything that was taught. If it should be picked, give it a name."],
  wrong_size: ["wrong size", (label) => `It has the shape of ${label}, but not its size.`],
  ambiguous: ["unsure", (label) => `It may be ${label}, but that is not clear enough. If it is, teach this view of it.`],
  cut_off: ["partly hidden", () => "It is not in full view, or something lies on it. Move it or the camera. If it lies alone, teach it and tune the finder."],
  glare: ["glare", () => "Too much of it is blown out. Shorten the exposure."],
  blurred: ["blurred", () => "It is blurred. Hold the camera still."],
  invalid: ["engine fault", () => "The engine gave no number. Run uq-perception doctor."],
};

export function verdictOf({ label, reasons: [reason], tests }) {
  if (!reason) {
    return { level: "ok", tag: label, title: `The robot may pick it up, as ${label}`, meaning: "If that is wrong, give it its right name." };
  }
  const [tag, meaning] = BY_TEST[tests[0]] ?? BY_REASON[reason] ?? [reason, () => ""];
  const isRefused = ["unknown", "wrong_size", "invalid"].includes(reason);
  return {
    level: isRefused ? "error" : "warning",
    tag: reason === "ambiguous" ? `${label}?` : tag,
    title: isRefused ? "The robot leaves it alone" : "The robot looks again, or leaves it",
    meaning: meaning(label),
  };
}
