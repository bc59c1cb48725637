/** The one walk of the workspace that the Terraform search, the billing search and the detectors share. */
export interface WorkspaceTree {
  /** Absolute, with links resolved. */
  root: string;
  /** Sorted by path. */
  files: WorkspaceFile[];
  /** Directories that git does not ignore and that could not be listed, so that they might hold anything. */
  unlisted?: string[];
  /** Links to directories that git does not ignore. The walk does not follow them. */
  linkedDirectories?: string[];
}

export interface WorkspaceFile {
  /** Relative to the root, POSIX. */
  path: string;
  /** State, tfvars and billing files are usually ignored by git and are still read; the detectors skip them. */
  gitIgnored: boolean;
}
