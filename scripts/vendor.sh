#!/usr/bin/env bash
# Copies the page's libraries from npm into the package, with their licences. To update one, change its version here.
set -euo pipefail
vendor="$(cd "$(dirname "$0")/.." && pwd)/memarch/interfaces/web/vendor"
work="$(mktemp -d)"
trap 'rm -r "$work"' EXIT
rm -rf "$vendor"
cd "$work"

# take FOLDER PACKAGE@VERSION FILE…
take() {
  local folder="$vendor/$1" package="$2"
  shift 2
  mkdir -p "$folder"
  rm -rf package
  tar -xzf "$(npm pack --silent --ignore-scripts "$package")"
  for file in LICENSE "$@"; do
    # A browser takes a module only as JavaScript, which not every system knows .mjs to be. Source maps are left out.
    sed -E 's@(//|/\*)# sourceMappingURL=.*$@@' "package/$file" > "$folder/$(basename "${file/%.mjs/.js}")"
  done
  echo "$package" >> "$vendor/VERSIONS"
}

take preact preact@11.3.0 dist/preact.mjs hooks/dist/hooks.mjs
take htm htm@3.1.1 dist/htm.mjs
take marked marked@18.4.2 lib/marked.esm.js
take dompurify dompurify@3.5.1 dist/purify.es.mjs
take highlight @highlightjs/cdn-assets@11.13.0 es/highlight.min.js
take swagger-ui swagger-ui-dist@5.36.0 swagger-ui-bundle.js swagger-ui-bundle.js.LICENSE.txt swagger-ui.css NOTICE

# An import map would be an inline script, which the content security policy forbids.
sed -i.bak 's@from"preact"@from"./preact.js"@' "$vendor/preact/hooks.js"
rm "$vendor/preact/hooks.js.bak"
