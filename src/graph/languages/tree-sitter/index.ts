import type { Language } from "../language.js";

export const treeSitterLanguages: Language[] = [];
