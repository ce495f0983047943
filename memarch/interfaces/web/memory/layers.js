// The layers of memory, and where a memory came from.
export const LAYERS = {
  identity: "Who you are",
  preference: "Preferences",
  project: "Projects",
  focus: "Current focus",
  physical: "Health",
  emotional: "Mood",
};

export const SOURCES = {
  "user-explicit": "You said it",
  "user-confirmed": "You confirmed it",
  "agent-inferred": "An agent inferred it",
};
