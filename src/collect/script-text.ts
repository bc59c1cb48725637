/** Under `sh`, a bash script would fail further on with a message that points elsewhere. */
export const BASH_GUARD = `[ -n "$BASH_VERSION" ] || { echo "Run this with bash: bash $0" >&2; exit 2; }`;

/** The closing message of a script, for the client who ran it. They hold nothing that a shell would expand. */
export const HANDOFF_INSTRUCTIONS =
  'Look through it, then zip the directory live-capture, under that name, and send it.\n' +
  'Its receiver unpacks it into an empty directory RECEIVED and runs: stocktake parse REPOSITORY --run RECEIVED';
