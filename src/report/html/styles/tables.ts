/** Tables, and the listings that can be searched, filtered, sorted and opened. */
export const TABLE_CSS = `
.scroll{overflow-x:auto}
table{width:100%;border-collapse:collapse;font-size:13px}
th,td{padding:9px 10px;text-align:left;vertical-align:baseline}
td{border-top:1px solid var(--line);overflow-wrap:break-word}
th{font-size:12px;font-weight:500;color:var(--faint);white-space:nowrap}
:is(th,td):first-child{padding-left:18px}
:is(th,td):last-child{padding-right:18px}
.amount{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}
.tools{display:flex;flex-wrap:wrap;gap:8px;padding:12px 18px;border-bottom:1px solid var(--line)}
.tools :is(input,select){height:34px;padding:0 10px;border:1px solid var(--line);border-radius:7px;background:var(--card);font-size:13px}
.tools input{flex:1 1 200px;min-width:0}
.tools select{max-width:184px;color:var(--soft);text-overflow:ellipsis}
.tools select.set{border-color:var(--accent);background:var(--accent-wash);color:var(--accent)}
.rows{table-layout:fixed}
.rows td{overflow-wrap:anywhere}
.rows>thead{background:var(--sunk)}
th button{display:inline-flex;gap:4px}
th.amount button{flex-direction:row-reverse}
th button::after{content:"↕";opacity:0}
th button:is(:hover,:focus-visible)::after{opacity:.7}
th[aria-sort]{color:var(--ink)}
th[aria-sort] button::after{content:"↑";opacity:1}
th[aria-sort=descending] button::after{content:"↓"}
.scripted .summary:has(button){cursor:pointer}
.scripted .summary:has(button):hover,.open>.summary{background:var(--sunk)}
.rows .opens{position:relative;padding-left:36px}
.opens button{font-weight:600;user-select:text}
.opens button::before{content:"";position:absolute;left:18px;top:16px;width:6px;height:6px;border:solid var(--faint);border-width:0 1.5px 1.5px 0;transform:rotate(-45deg)}
.open .opens button::before{top:14px;transform:rotate(45deg)}
tbody:not(.open)>.detail{display:none}
.rows .detail>td{padding:4px 18px 18px 36px;border-top:0;background:var(--sunk)}
.panel{display:grid;grid-template-columns:minmax(0,1fr);gap:12px}
.sides{table-layout:fixed;border-collapse:separate;border-spacing:0;border:1px solid var(--line);border-radius:8px;background:var(--card)}
.sides :is(th,td):nth-child(n){padding:7px 12px}
.sides code{white-space:pre-wrap}
.sides .odd{background:color-mix(in srgb,var(--changed) 13%,transparent)}
.sides mark{color:inherit;background:color-mix(in srgb,var(--changed) 34%,transparent);border-radius:3px}
.step{display:grid;gap:8px;padding:10px 14px;border-radius:8px;background:var(--accent-wash)}
.step b{color:var(--accent)}
.step pre{border:0}
.foot{display:flex;flex-wrap:wrap;justify-content:space-between;align-items:center;gap:8px;min-height:48px;padding:6px 18px;border-top:1px solid var(--line);font-size:12.5px;color:var(--faint)}
.empty{padding:28px 18px;border-top:1px solid var(--line);text-align:center;color:var(--faint)}
@media (scripting:none){.rows>tbody[hidden]{display:table-row-group!important}tbody:not(.open)>.detail{display:table-row}}
`;
