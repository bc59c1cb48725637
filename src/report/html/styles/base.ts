const LIGHT_THEME_CSS = `color-scheme:light;--page:#f6f6f3;--card:#fff;--sunk:#f7f7f5;--line:#e4e4df;--edge:#c9cac4;
--ink:#171a21;--soft:#4d535f;--faint:#676d79;--accent:#0b6b63;--accent-wash:#e2f1ee;
--red:#bb2a30;--amber:#96560a;--violet:#6d43c4;--green:#19734a;--blue:#2a5fb4;--grey:#626874;
--changed:#e79a25;--missing:#d9484d;--unmanaged:#8a63dc;--unverified:#7d93b2;--in_sync:#35a372;--aside:#cfd1cc;
--s0:#12837a;--s1:#5f6fd8;--s2:#e79a25;--shadow:0 1px 2px #171a210a`;

const DARK_THEME_CSS = `color-scheme:dark;--page:#0f1116;--card:#171a21;--sunk:#13161c;--line:#272b35;--edge:#444a58;
--ink:#eceef2;--soft:#b3b9c5;--faint:#939aa8;--accent:#58cfc0;--accent-wash:#14302f;
--red:#ff8b8d;--amber:#f0b55a;--violet:#b9a0f7;--green:#62cf9c;--blue:#8ab4f8;--grey:#a2a9b6;
--changed:#e2a03a;--missing:#e5646a;--unmanaged:#9d7fe8;--unverified:#7489a8;--in_sync:#3aa979;--aside:#3b414d;
--s0:#35b3a6;--s1:#8290ee;--s2:#e2a03a;--shadow:none`;

/** Colours, type and the frame of the page. Paper is always light. */
export const BASE_CSS = `
:root{${LIGHT_THEME_CSS};--mono:ui-monospace,"SF Mono","Cascadia Mono",Menlo,Consolas,"DejaVu Sans Mono",monospace}
@media screen{:root[data-theme=dark]{${DARK_THEME_CSS}}}
@media screen and (prefers-color-scheme:dark){:root:not([data-theme]){${DARK_THEME_CSS}}}
*{box-sizing:border-box}
[hidden]{display:none!important}
html{scroll-padding-top:24px;-webkit-text-size-adjust:100%}
body{margin:0;background:var(--page);color:var(--ink);-webkit-font-smoothing:antialiased;
font:14px/1.5 Inter,system-ui,-apple-system,"Segoe UI",Roboto,"Helvetica Neue",Arial,sans-serif}
h1,h2,h3,p,ul,dl,dd,pre,figure{margin:0}
ul{padding:0;list-style:none}
h1{font-size:29px;line-height:1.2;letter-spacing:-.022em;font-weight:650;text-wrap:balance}
h2{font-size:21px;letter-spacing:-.015em;font-weight:650}
h3{font-size:14px;font-weight:600}
b{font-weight:600}
a{color:var(--accent);text-decoration:none}
a:hover{text-decoration:underline}
code,pre{font:12px/1.55 var(--mono)}
code{overflow-wrap:anywhere}
pre{padding:10px 12px;border:1px solid var(--line);border-radius:8px;background:var(--card);white-space:pre-wrap;overflow-wrap:anywhere}
small{display:block;font-size:12px;font-weight:400;color:var(--faint)}
button,input,select{font:inherit;color:inherit}
button{padding:0;border:0;background:none;cursor:pointer;text-align:inherit}
:focus-visible{outline:2px solid var(--accent);outline-offset:2px;border-radius:4px}
.faint{color:var(--faint)}
.unseen,.skip:not(:focus){position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%);white-space:nowrap}
.skip{position:fixed;z-index:9;top:8px;left:8px;padding:8px 12px;background:var(--card)}
html:not(.scripted) .needs-script{display:none}

.side{position:fixed;inset:0 auto 0 0;width:216px;display:flex;flex-direction:column;gap:22px;padding:28px 14px 18px;
border-right:1px solid var(--line);background:var(--card);overflow-y:auto}
.brand{display:flex;align-items:center;gap:9px;padding:0 10px;font-size:16px;font-weight:650;letter-spacing:-.02em}
.brand svg{width:24px;height:24px}
nav{display:flex;flex-direction:column;gap:2px}
nav a{display:flex;justify-content:space-between;align-items:baseline;gap:8px;padding:7px 10px;border-radius:7px;color:var(--soft);font-weight:500;white-space:nowrap}
nav a:hover{background:var(--sunk);text-decoration:none}
nav a[aria-current=true]{background:var(--accent-wash);color:var(--accent)}
nav span{font-size:12px;font-variant-numeric:tabular-nums}
.actions{margin-top:auto;display:flex;gap:6px}
.actions .button{flex:1}
.button{padding:6px 12px;border:1px solid var(--line);border-radius:7px;background:var(--card);color:var(--soft);font-size:13px;font-weight:500;text-align:center;white-space:nowrap}
.button:hover{border-color:var(--edge);color:var(--ink)}
main{max-width:1320px;margin-left:max(216px,calc(50% - 552px));padding:30px 40px 40px}
main>section{display:grid;grid-template-columns:minmax(0,1fr);gap:14px;margin-bottom:56px}
section>header p{margin-top:4px;max-width:100ch;color:var(--soft);overflow-wrap:anywhere}
section>header .eyebrow{margin:0 0 8px;font-size:11.5px;font-weight:600;letter-spacing:.07em;text-transform:uppercase;color:var(--accent)}
.print-only{display:none}
footer{padding-top:16px;border-top:1px solid var(--line);font-size:12px;color:var(--faint)}
`;
