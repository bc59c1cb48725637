const TOKEN = /"((?:\\.|[^"\\])*)"|\S+/g;

/** The password that a netrc file holds for a host. The `default` entry is meant for other hosts, and is not used. */
export function findNetrcPassword(text: string, host: string): string | null {
  let machine: string | null = null;
  let keyword: string | null = null;
  let inMacro = false;

  for (const line of text.split(/\r\n|\r|\n/)) {
    if (inMacro) {
      inMacro = line.trim() !== '';
      continue;
    }
    for (const [rawToken, quoted] of line.matchAll(TOKEN)) {
      const token = quoted?.replace(/\\(.)/g, '$1') ?? rawToken;
      if (keyword === 'password' && machine === host) return token;
      if (keyword === 'machine') machine = token.toLowerCase();
      if (keyword !== null) keyword = null;
      else if (rawToken.startsWith('#')) break;
      else if (token === 'default') machine = null;
      else if (token === 'macdef') {
        inMacro = true;
        break;
      } else keyword = token;
    }
  }
  return null;
}
