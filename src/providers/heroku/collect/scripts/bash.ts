import { BASH_GUARD, HANDOFF_INSTRUCTIONS } from '../../../../collect/script-text.ts';
import {
  ADVANCED_POSTGRES,
  MISSING_COMMAND_NOTE,
  MISSING_KAFKA_PLUGIN_NOTE,
  SCRIPT_HEADING,
  type ScriptFields,
} from './fields.ts';

/** Runs on bash 3.2, which macOS ships. */
export function generateHerokuBashScript({ json, lines }: ScriptFields): string {
  const lists = Object.entries(json).map(([name, fields]) => `${name}_fields='${fields.join(' ')}'`);
  return `#!/usr/bin/env bash
${SCRIPT_HEADING}
# Usage: bash capture.sh [APP...]    Needs jq.
${BASH_GUARD}
set -u -o pipefail
umask 077

${lists.join('\n')}
info_lines='${lines}'
advanced='${ADVANCED_POSTGRES}'

stop() { echo "$1" >&2; exit 1; }
# These would narrow the lists unseen, or make the CLI log its responses.
unset HEROKU_APP HEROKU_TEAM HEROKU_ORGANIZATION HEROKU_DEBUG HEROKU_DEBUG_HEADERS DEBUG NODE_DEBUG FORCE_COLOR
export NO_COLOR=1 HEROKU_DISABLE_AUTOUPDATE=1

command -v heroku >/dev/null || stop 'The Heroku CLI is not installed.'
command -v jq >/dev/null || stop 'jq is not installed.'
for name in "$@"; do [[ $name =~ ^[a-z0-9][a-z0-9_-]*$ ]] || stop "Not the name of an app: $name"; done
[ ! -e live-capture ] || stop 'live-capture exists already. Move it away first.'
account=$(heroku auth:whoami </dev/null 2>/dev/null) || stop 'You are not logged in. Run: heroku login'
mkdir live-capture && cd live-capture || exit 1
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
: >"$work/captures"
asked=$(printf '%s\\n' "$@" | jq -R . | jq -sc 'map(select(. != ""))')

# keep FIELDS [FILTER]: the listed fields of the JSON on standard input. In FILTER, "asked" tests an app.
keep() {
  jq -e --arg fields "$1" --argjson names "$asked" '
    def keep($paths):
      if type == "array" then map(keep($paths))
      elif type == "object" then with_entries(
        .key as $key | [$paths[] | select(.[0] == $key) | .[1:]] as $rest
        | select($rest != []) | .value |= keep($rest))
      elif any($paths[]; . == []) then .
      else null end;
    def asked: .name as $name | $names == [] or any($names[]; . == $name);
    keep($fields | split(" ") | map(split("."))) | '"\${2:-.}"
}
names_only() { jq -e 'if type == "object" then keys else false end'; }
info_only() { grep -E "$info_lines" || true; }

# capture FILE 'ARGUMENTS' FILTER...: runs one command through a filter, and records how it went.
capture() {
  local file=$1 arguments=$2 status=ok note=''
  shift 2
  echo "heroku $arguments" >&2
  # shellcheck disable=SC2086 # The arguments are checked names, and are meant to be split.
  if ! heroku $arguments </dev/null 2>"$work/errors" | "$@" >"$file" 2>/dev/null; then
    rm -f "$file"
    status=failed note='the command failed'
    grep -qiE 'forbidden|not have access' "$work/errors" && note='HTTP 403'
    grep -qi 'not_found' "$work/errors" && note='HTTP 404'
    grep -qi 'rate_limit' "$work/errors" && note='HTTP 429'
    if grep -q 'is not a heroku command' "$work/errors"; then
      if [[ $arguments == kafka:* ]]; then note='${MISSING_KAFKA_PLUGIN_NOTE}'; else note='${MISSING_COMMAND_NOTE}'; fi
    fi
    echo "  $note" >&2
  fi
  jq -nc --arg command "heroku $arguments" --arg file "$file" --arg status "$status" --arg note "$note" \\
    '{command: $command, file: $file, status: $status, note: (if $note == "" then null else $note end)}' >>"$work/captures"
}
# words_in FILE FILTER: what the filter finds, where that is safe in a command and in a file's name.
words_in() { jq -r "$2"' | strings | select(test("^[A-Za-z0-9][A-Za-z0-9_-]*$"))' "$1" 2>/dev/null | tr -d '\\r'; }
# addons_of APP PATTERN: the names of the app's add-ons whose plan matches.
addons_of() { words_in "app-$1.json" '.addons[] | select(.plan.name | strings | test("'"$2"'")) | .name'; }

capture apps.json 'apps --all --json' keep "$apps_fields" 'map(select(asked))'
[ $# -gt 0 ] || capture addons.json 'addons --all --json' keep "$addons_fields"
if [ $# -gt 0 ]; then selected=$*; else selected=$(words_in apps.json '.[].name'); fi

for app in $selected; do
  capture "app-$app.json" "apps:info --app $app --json" keep "$app_fields" \\
    ".addons |= map(select(.app.name == \\"$app\\"))"
  # Only with --app does the CLI ask for attachments. It prints those to other apps too, which are left out.
  capture "addons-$app.json" "addons --app $app --json" keep "$attached_fields" \\
    "map(if .app.name == \\"$app\\" then . else {attachments} end | .attachments |= map(
      select(.app.name == \\"$app\\") | if (.addon.app | asked) then . else del(.addon.app) end))"
  capture "ps-$app.json" "ps --app $app --json" keep "$dynos_fields"
  capture "domains-$app.json" "domains --app $app --json" keep "$domains_fields"
  capture "config-keys-$app.json" "config --app $app --json" names_only
  for database in pg:heroku-postgresql redis:heroku-redis kafka:heroku-kafka; do
    plans="(?!$advanced)^\${database#*:}:"
    [ -n "$(addons_of "$app" "$plans")" ] || continue
    capture "\${database%:*}-$app.out" "\${database%:*}:info --app $app" info_only
  done
  for addon in $(addons_of "$app" "$advanced"); do
    capture "data-pg-$addon.out" "data:pg:info $addon --app $app" info_only
  done
done

capture pipelines.json 'pipelines --json' keep "$pipelines_fields"
# By id: given a name that two pipelines share, the CLI asks which is meant.
for pipeline in $(words_in pipelines.json '.[].id'); do
  capture "pipeline-$pipeline.json" "pipelines:info $pipeline --json" keep "$pipeline_fields" '.apps |= map(select(asked))'
done

capture spaces.json 'spaces --json' keep "$spaces_fields"
for space in $(words_in spaces.json '.[].name'); do
  capture "space-$space.json" "spaces:info --space $space --json" keep "$spaces_fields"
  grep -qs '"fir"' "space-$space.json" ||
    capture "space-peerings-$space.json" "spaces:peerings --space $space --json" keep "$peerings_fields"
done

jq -s --arg at "$(date -u +%Y-%m-%dT%H:%M:%SZ)" --arg account "$account" --arg selected "$selected" \\
  --arg version "$(heroku --version 2>/dev/null | head -n 1)" --argjson names "$asked" \\
  '{captured_at: $at, account: $account, cli_version: $version, apps_selected: [$selected | scan("[A-Za-z0-9_-]+")],
    apps_filtered: ($names != []), captures: .}' "$work/captures" >manifest.json
echo 'Written to live-capture. ${HANDOFF_INSTRUCTIONS}' >&2
`;
}
