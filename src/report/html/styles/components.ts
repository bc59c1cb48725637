/** Cards, figures, badges, charts and pictures. */
export const COMPONENT_CSS = `
.card{min-width:0;border:1px solid var(--line);border-radius:12px;background:var(--card);box-shadow:var(--shadow)}
.card>header{display:flex;flex-wrap:wrap;justify-content:space-between;align-items:baseline;gap:2px 16px;padding:14px 18px 10px}
.card>header>:not(h3){font-size:12.5px}
.body{padding:2px 18px 16px}
.body:first-child{padding-top:16px}
.aside{padding:10px 18px;border-top:1px solid var(--line);font-size:12.5px;color:var(--soft);overflow-wrap:anywhere}
.pair,.thirds,.split,.figures{display:grid;gap:14px}
.pair{grid-template-columns:repeat(auto-fit,minmax(min(100%,380px),1fr))}
.thirds{grid-template-columns:repeat(auto-fit,minmax(min(100%,290px),1fr))}
.split{grid-template-columns:minmax(0,1.9fr) minmax(0,1fr)}
.column{display:grid;gap:14px}
.split>:only-child{grid-column:1/-1}
.figures{grid-template-columns:repeat(auto-fit,minmax(190px,1fr))}
.figure{padding:15px 18px;display:flex;flex-direction:column;gap:4px}
.figure h3{font-size:12.5px;font-weight:500;color:var(--soft)}
.figure h3 a{color:inherit}
.figure strong{font-size:28px;line-height:1.2;letter-spacing:-.025em;font-weight:650;overflow-wrap:anywhere}
.figure strong span{font-size:13px;letter-spacing:0;font-weight:400;color:var(--faint)}
.figure strong.faint{font-size:21px;line-height:1.6;font-weight:550}
.figure p{font-size:12.5px;color:var(--faint)}
.notice{padding:11px 16px;border:1px solid color-mix(in srgb,var(--changed) 35%,var(--line));border-radius:10px;
background:color-mix(in srgb,var(--changed) 9%,var(--card));overflow-wrap:anywhere}

.changed,.medium,.partial,.interrupted,.expired,.unused{--tone:var(--amber);--fill:var(--changed)}
.missing,.high,.failed{--tone:var(--red);--fill:var(--missing)}
.unmanaged{--tone:var(--violet);--fill:var(--unmanaged)}
.unverified,.low{--tone:var(--blue);--fill:var(--unverified)}
.in_sync,.ok,.complete,.used{--tone:var(--green);--fill:var(--in_sync)}
.platform_owned,.ignored,.out_of_scope,.skipped,.untested,.none{--tone:var(--grey);--fill:var(--aside)}
.badge:is(.platform_owned,.ignored,.out_of_scope,.skipped,.untested){--fill:var(--grey)}
.s0{--fill:var(--s0)}.s1{--fill:var(--s1)}.s2{--fill:var(--s2)}
.badge{display:inline-block;padding:1px 8px;border-radius:6px;font-size:12px;font-weight:550;white-space:nowrap;
color:var(--tone);background:color-mix(in srgb,var(--fill) 14%,transparent)}
.level{display:inline-flex;align-items:center;gap:7px;font-size:12.5px;font-weight:550;white-space:nowrap;color:var(--tone)}
.level::before{content:"";width:8px;height:8px;border-radius:50%;background:var(--fill)}
.level.medium::before{border-radius:1px;transform:rotate(45deg) scale(.9)}
.level.high::before{width:10px;height:9px;margin:0 -1px;border-radius:0;clip-path:polygon(50% 0,100% 100%,0 100%)}
.chips{display:flex;flex-wrap:wrap;gap:5px}
.chips li{padding:1px 8px;border:1px solid var(--line);border-radius:6px;background:var(--sunk);font-size:12.5px;overflow-wrap:anywhere}

.bar{display:flex;gap:2px;height:12px;border-radius:4px;overflow:hidden}
.bar i{min-width:3px;background:var(--fill)}
.bar.thin{height:6px;margin:3px 0}
.bar .uncertain{background:repeating-linear-gradient(135deg,var(--in_sync) 0 2px,transparent 2px 4px)}
.legend{display:flex;flex-wrap:wrap;gap:4px 20px;margin-top:11px;font-size:13px;color:var(--soft)}
.legend li{display:flex;align-items:center;gap:7px}
.legend li::before{content:"";flex:none;width:9px;height:9px;border-radius:3px;background:var(--fill)}
.legend a{color:inherit}
.legend b{color:var(--ink)}
.items>li{border-top:1px solid var(--line)}
.item{display:flex;align-items:baseline;gap:14px;padding:9px 18px;color:inherit}
.item>div{flex:1;min-width:0;overflow-wrap:anywhere}
.item>.level{flex:none;width:68px}
.item>div>b{margin-right:4px}
.item>div>span{display:inline-block;font-size:12px;color:var(--faint)}
.item>div>p{font-size:12.5px;color:var(--soft)}
.item>.amount{font-size:13px}
.item>.amount small{display:inline}
.item>.end{flex:none;min-width:86px;text-align:right}
a.item:hover{background:var(--sunk);text-decoration:none}
.items>li:last-child a.item{border-radius:0 0 12px 12px}
.gap{display:grid;grid-template-columns:minmax(0,2fr) minmax(0,5fr) minmax(0,5fr);align-items:start;gap:8px 20px;padding:13px 18px;font-size:13px;overflow-wrap:anywhere}
.gap b{display:block;margin-top:4px}
.facts{display:grid;grid-template-columns:max-content minmax(0,1fr);align-content:start;gap:6px 18px;font-size:13px}
.facts dt{color:var(--faint)}
.facts dd{overflow-wrap:anywhere}
.notes{display:grid;gap:4px;font-size:13px;color:var(--soft);overflow-wrap:anywhere}

.charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,210px),1fr));gap:18px 36px}
.charts h4{margin:0 0 10px;padding-top:12px;border-top:1px solid var(--line);font-size:12.5px;font-weight:500;color:var(--faint)}
.charts .full-width{grid-column:1/-1}
.ranking+small{margin-top:8px}
.ranking{display:grid;gap:9px;font-size:13px}
.ranking li{display:grid;grid-template-columns:minmax(0,1fr) auto;gap:3px 14px;overflow-wrap:anywhere}
.ranking b{font-weight:550;font-variant-numeric:tabular-nums}
.ranking b small{display:inline;margin-right:8px}
.track{grid-column:1/-1;height:6px;border-radius:3px;background:var(--sunk)}
.track i{display:block;height:100%;border-radius:3px;background:var(--fill,var(--s0))}
.months{display:flex;justify-content:space-around;gap:8px;height:196px;overflow-x:auto;font-size:12px;text-align:center}
.months li{flex:1;max-width:96px;display:flex;flex-direction:column;justify-content:flex-end;gap:3px;white-space:nowrap}
.months i{flex:none;width:70%;min-height:1px;margin:0 auto;border-radius:4px 4px 0 0;background:var(--fill)}
.months .open i{background:repeating-linear-gradient(135deg,var(--fill) 0 2px,transparent 2px 6px);box-shadow:inset 0 0 0 1px var(--fill)}
.months small{height:36px}

summary{padding:13px 18px;cursor:pointer;overflow-wrap:anywhere}
summary::marker{color:var(--faint)}
.picture{padding:4px 18px 18px;overflow-x:auto}
.picture svg{display:block;width:100%;height:auto;margin:0 auto}
.picture rect{fill:var(--card);stroke:var(--edge)}
.picture .stripe{fill:var(--fill,var(--aside));stroke:none}
.picture :is(.changed,.missing,.unmanaged) .box{stroke:var(--fill);fill:color-mix(in srgb,var(--fill) 8%,var(--card))}
.picture .missing .box{stroke-dasharray:4 3}
.picture text{fill:var(--ink);font-size:12.5px;font-weight:600}
.picture text+text{fill:var(--faint);font-size:10.5px;font-weight:400}
.picture [data-ends]{fill:none;stroke:var(--edge);stroke-width:1.3}
.picture marker path{fill:var(--faint)}
.picture .lit{stroke:var(--accent);stroke-width:2}
.picture .dim{opacity:.25}
.loose{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,220px),1fr));gap:8px;margin-top:6px;font-size:12.5px}
.loose li{position:relative;padding:5px 10px 5px 23px;border:1px solid var(--edge);border-radius:7px;overflow-wrap:anywhere}
.loose li::before{content:"";position:absolute;left:9px;top:11px;width:7px;height:7px;border-radius:50%;background:var(--fill)}
.loose :is(.changed,.missing,.unmanaged){border-color:var(--fill);background:color-mix(in srgb,var(--fill) 8%,var(--card))}
.loose .missing{border-style:dashed}
`;
