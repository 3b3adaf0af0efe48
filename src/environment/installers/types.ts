import type { Project } from "../../runners/project.js";
import type { Tree } from "../tree.js";

/** One ecosystem's way to get its dependencies. It only plans: nothing here runs a command. */
export interface Installer {
  name: string;
  /** The program whose version decides what gets installed. */
  program: string;
  /** The paths whose content decides it. */
  inputs: RegExp;
  /** The folders to install in. */
  packages(tree: Tree): string[];
  steps(dir: string, context: { tree: Tree; project: Project; tools: string }): Step[];
  /** Dockerfile lines that add its toolchain to the image. */
  image(tree: Tree): string[];
}

export interface Step {
  /** Commands, tried in order until one exits 0. */
  tries: string[][];
  /** Its failure is reported, and the package still counts as installed. */
  optional?: boolean;
}
