/** Narrow screens, where a table row becomes a small card, and paper. */
export const MEDIA_QUERY_CSS = `
@media screen and (max-width:1080px){
html{scroll-padding-top:104px}
.side{position:sticky;z-index:2;inset:0 0 auto;width:auto;flex-flow:row wrap;align-items:center;gap:6px;padding:10px 12px 6px;border-right:0;border-bottom:1px solid var(--line);overflow:visible}
.brand{padding:0 4px}
.actions{margin:0 0 0 auto}
nav{order:3;flex:1 0 100%;min-width:0;flex-direction:row;overflow-x:auto;scrollbar-width:none}
main{margin:0;padding:22px 16px}
}
@media screen and (max-width:760px){
h1{font-size:24px}
.split,.gap{grid-template-columns:minmax(0,1fr)}
.figures{grid-template-columns:1fr 1fr;gap:10px}
.figure{padding:13px 14px}
.figure strong{font-size:22px}
.figure strong.faint{font-size:17px}
.item{flex-wrap:wrap;gap:2px 12px}
.item>.level+div{order:3;flex-basis:100%}
.item>.level{margin-right:auto}
.tools input{flex-basis:100%}
.tools select{flex:1 1 40%;max-width:none;min-width:0}
.tools :is(input,select){font-size:16px;height:38px}
.stacks,.stacks>*,.stacks>*>tr,.stacks>*>tr>td{display:block}
.stacks>thead{display:none}
.rows>thead{display:block;overflow-x:auto}
.rows>thead>tr{display:flex}
.rows>thead>tr::before{content:"Sort by";padding:9px 0 9px 18px;font-size:12px;color:var(--faint);white-space:nowrap}
.rows>thead th:nth-child(n){width:auto!important;padding:9px 0 9px 8px;color:var(--ink)}
.stacks>tbody>tr:not(.detail){display:flex;flex-wrap:wrap;align-items:baseline;gap:4px 14px;padding:11px 18px;border-top:1px solid var(--line)}
.stacks>tbody>tr:not(.detail)>td{min-width:0;padding:0;border:0;text-align:left}
.stacks>tbody>tr>td:is(:first-child,.wide){flex-basis:100%}
.stacks>tbody>tr>td:empty{display:none}
.stacks>tbody>tr>td[data-label]::before{content:attr(data-label);display:block;font-size:11.5px;color:var(--faint)}
.rows .summary small{display:inline;margin-left:6px}
.rows .summary :first-child>small{display:block;margin:0}
.opens button::before{left:auto;right:2px;top:6px}
.open .opens button::before{top:5px}
.stacks>tbody>tr:not(.detail)>.opens{padding-right:20px}
.rows .detail>td{padding:2px 14px 16px}
.sides>tbody>tr:first-child{border-top:0!important}
.sides>tbody>tr>td{flex-basis:100%}
.sides>tbody>tr>td.odd{margin:0 -6px;padding:2px 6px!important;border-radius:5px}
.facts{grid-template-columns:minmax(70px,max-content) minmax(50%,1fr);column-gap:12px}
.facts dt{overflow-wrap:anywhere}
.picture svg{min-width:var(--least)}
.picture{border-radius:0 0 12px 12px;background:linear-gradient(to left,var(--card) 40%,transparent) right/48px 100% no-repeat local,
linear-gradient(to left,var(--edge),transparent) right/14px 100% no-repeat}
}
@page{margin:14mm 12mm}
@media print{
:root{--page:#fff;--shadow:none}
html{zoom:.78}
*{print-color-adjust:exact;-webkit-print-color-adjust:exact}
.side,.skip,.tools,.foot button,.screen-only,.opens button::before{display:none!important}
.print-only{display:flex}
.brand{margin-bottom:10px;padding:0}
main{max-width:none;margin:0;padding:0}
main>section{display:block;margin-bottom:34px}
main>section>*{margin-bottom:14px}
section>header,.card>header,summary,thead{break-after:avoid;break-inside:avoid}
.figure,.figures,.split,.pair>*,.thirds>*,.series,.gap,.item,.picture,details,tr,.rows>tbody{break-inside:avoid}
.pair{grid-template-columns:repeat(auto-fit,minmax(320px,1fr))}
.figures{grid-template-columns:repeat(auto-fit,minmax(150px,1fr))}
.scroll,.picture,.months{overflow:visible}
summary{list-style:none}
th button{display:none}
th[data-title]::before{content:attr(data-title)}
.rows .opens{padding-left:18px}
.rows .detail>td{padding-left:18px;background:none}
.open>.summary{background:none}
tbody[data-severity]:not([data-severity=none])>.detail{display:table-row}
a{color:inherit}
}
`;
